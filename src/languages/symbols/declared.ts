// Which exports a plan's declaration of a breaking change names.
import { isConstructor, lastOf, ownerOf } from "./outline.js";
import type { Breakage } from "./types.js";

/** A name as people write it: `half`, `Cart.total`, or a path. */
const MENTION = /[\p{L}\p{N}_$]+(?:[./][\p{L}\p{N}_$]+)*/gu;
const REMOVAL =
  /\b(remov|drop|delet|renam|replac|mov|retir|deprecat|merg|split|inlin|unexport|hid|supersed)\w*|\b(go|goes|gone|becomes?|no (longer|more)|private|internal|instead)\b|->|→/i;

function names(declaration: string, mentions: readonly string[], { file, name, before, after }: Breakage): boolean {
  const full = isConstructor(name) ? ownerOf(name) : name;
  if (full === "default") {
    const own = /^(?:async )?(?:function|class) (?:default )?([\w$]+)/.exec(before)?.[1];
    const ways = [file, file.replace(/^.*\//, ""), own === "default" ? undefined : own];
    return /default export/i.test(declaration) || mentions.some((mention) => ways.includes(mention));
  }
  const owner = lastOf(ownerOf(full))
    .replace(/^default$/, "")
    .toLowerCase();
  return mentions.some((mention) => {
    if (lastOf(mention) !== lastOf(full)) return false;
    if (mention.includes(".")) return !owner || owner.includes(lastOf(ownerOf(mention)).toLowerCase());
    // "Rounds half up" does not say that `half` goes.
    const mayBeProse = /^[a-z]+$/.test(mention) && mentions.length > 1;
    const isCode = declaration.includes(`\`${mention}`) || declaration.includes(`${mention}(`);
    return after !== null || !mayBeProse || isCode || REMOVAL.test(declaration);
  });
}

/** Whether one of these declarations names a broken export. Naming a class does not name its members. */
export function declaredIn(declarations: readonly string[]): (breakage: Breakage) => boolean {
  const read = declarations.map((text) => ({
    text,
    mentions: text.replace(/::|#|\.prototype\./g, ".").match(MENTION) ?? [],
  }));
  return (breakage) => read.some(({ text, mentions }) => names(text, mentions, breakage));
}
