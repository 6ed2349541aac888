// A jsonl agent in POSIX sh, which starts in a millisecond. What it does depends only on its call and its worktree,
// so a call that is made again after a kill does the same again.

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const emit = (event) => `printf '%s\\n' ${quoted(JSON.stringify(event))}`;

const STOCK_RULES = [
  { role: "scout", answer: { files: [{ path: "lib/words.txt", why: "the words are here" }] } },
  { role: "reviewer", answer: { findings: [] } },
  { role: "architect", answer: { unmet: [], antithesis: "It could be done inline.", tradeoffs: ["One more file"] } },
  { role: "critic", answer: { verdict: "APPROVED", feedback: [] } },
];

function compile({ role, purpose, task, prompt, where, write = {}, sh = [], answer }) {
  const fields = Object.entries({ role, purpose, task }).filter(([, value]) => value !== undefined);
  const parts = [...fields.map(([name, value]) => `"${name}":"${value}"`), ...(prompt ? [prompt] : [])];
  const steps = [
    ...Object.entries(write).map(([path, text]) => `printf %s ${quoted(text)} > ${path}`),
    ...[sh].flat(),
    emit({ type: "result", value: { status: "DONE", summary: "Done.", ...answer } }),
    "exit",
  ];
  return `case $start in *${parts.map(quoted).join("*")}*) if ${where ?? "true"}; then\n${steps.join("\n")}\nfi ;; esac`;
}

/**
 * The first rule that fits is played. It fits by `role`, `purpose`, `task`, words in the `prompt` and the shell
 * condition `where`; it writes the files in `write`, runs `sh` and gives `answer`. Every call leaves a daemon behind.
 */
export const agentScript = (rules) =>
  [
    "IFS= read -r start || exit 1",
    'echo >> "$SITE/calls"',
    "sleep 900 > /dev/null 2>&1 &",
    emit({ type: "usage", inputTokens: 100, outputTokens: 10, costUsd: 0.001 }),
    ...[...rules, ...STOCK_RULES].map(compile),
    "",
  ].join("\n");

const RUN = '"$SITE/repo/.gaffer/runs/$GAFFER_INSIDE_RUN"';

/** A shell condition: the run's journal has a line that fits this pattern. */
export const journalHas = (pattern) => `grep -q ${quoted(pattern)} ${RUN}/journal.jsonl`;

/** Shell steps that put a message in the run's inbox, as `gaffer say` does, and wait to be ended. */
export const saysAndHangs = (text) => [
  `mkdir -p ${RUN}/inbox`,
  `printf %s ${quoted(text)} > ${RUN}/inbox/$$ && mv ${RUN}/inbox/$$ ${RUN}/inbox/$$.message`,
  "sleep 900",
];

/** A shell command that tells the test it has come this far, and waits until the test lets it go. */
export const waits = (name) => `: > "$SITE/${name}.reached"; until [ -e "$SITE/${name}.go" ]; do sleep 0.1; done`;
