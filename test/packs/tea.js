import { onTestFinished, vi } from "vitest";
import { scratch, writeFiles } from "../support/repo.js";

const SKILLS = {
  warm: "Preheat the porcelain pot",
  infuse: "Brew oolong leaves",
  strain: "Sieve into cups",
  descale: "Remove limescale from kettles",
};
const each = (render) => Object.entries(SKILLS).map(([name, about]) => render(name, about));

const index = (metadata, skills) => `---
name: "@house/teas"
description: Tea.
${metadata}---
## Triggers
- Auto-trigger: when \`*.tea\`, \`kitchen/pots/\`, \`**/caddy*.ts\`, \`@brew/timer\` or \`samovar\` detected
- Called by \`cook\`

## Skills Included
${skills}

## Common Workflows
| Workflow | Skills Involved | Description |
|---|---|---|
| Full Ceremony | warm → infuse (twice + slowly) → strain | Serve honoured guests |
| Tidy | descale + strain (parallel) -> dry the tray | After closing |

## Constraints
1. MUST weigh in grams.

## Done When
NOT-GUIDANCE
`;

const under = (folder, files) => Object.fromEntries(files.map(([path, text]) => [`${folder}/${path}`, text]));
const table = each((name, about) => `| [${name}](skills/${name}.md) | ${about} |`).join("\n");

export const splitPack = (folder = ".gaffer/packs/tea") =>
  under(folder, [
    ["PACK.md", index("metadata:\n  format: split\n", `| Skill | Description |\n|---|---|\n${table}`)],
    ...each((name, about) => [`skills/${name}.md`, `---\nname: ${name}\ndescription: ${about}\n---\nHOW-${name}\n`]),
  ]);

const section = (name, about) => `### ${name}\n${about}\n\n#### Workflow\n\`\`\`\n## fenced\n\`\`\`\nHOW-${name}\n---`;
export const monolithPack = (folder = ".gaffer/packs/tea") =>
  under(folder, [["PACK.md", index("", each(section).join("\n"))]]);

/** A project with these files, whose user has a home of their own in `home/`. */
export function project(files) {
  const root = scratch();
  for (const name of ["HOME", "USERPROFILE", "XDG_CONFIG_HOME", "APPDATA"]) vi.stubEnv(name, `${root}/home`);
  onTestFinished(() => vi.unstubAllEnvs());
  writeFiles(root, files);
  return root;
}
