import { useMemo } from "preact/hooks";
import { LongList } from "./long-list.js";
import { Empty } from "./parts.js";

interface DiffLine {
  kind: "added" | "removed" | "same" | "note";
  number?: number;
  text: string;
}

function parseFile(section: string): { name: string; lines: DiffLine[] } {
  const [names = "", ...rest] = section.replace(/\n$/, "").split("\n");
  const lines: DiffLine[] = [];
  let next: { old: number; new: number } | null = null;
  for (const text of rest) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) next = { old: Number(hunk[1]), new: Number(hunk[2]) };
    if (next && text.startsWith("+")) lines.push({ kind: "added", number: next.new++, text });
    else if (next && text.startsWith("-")) lines.push({ kind: "removed", number: next.old++, text });
    else if (next && text.startsWith(" ")) {
      next.old++;
      lines.push({ kind: "same", number: next.new++, text });
    } else if (!/^(index |--- |\+\+\+ |new file mode 100644)/.test(text)) lines.push({ kind: "note", text });
  }
  return { name: /^"?a\/(.*?)"? "?b\/\1"?$/.exec(names)?.[1] ?? names, lines };
}

export function Diff({ patch, isOpen }: { patch: string | null; isOpen: boolean }) {
  const files = useMemo(() => `\n${patch}`.split("\ndiff --git ").slice(1).map(parseFile), [patch]);
  if (patch === null) return <Empty>Git no longer has this attempt's work.</Empty>;
  if (files.length === 0)
    return <Empty>{isOpen ? "The diff appears when the agent's call ends." : "No change."}</Empty>;
  return (
    <LongList items={files} step={20}>
      {(shown) =>
        shown.map(({ name, lines }) => (
          <details key={name} class="block" open>
            <summary>
              <span class="name">{name}</span>
              <ins>+{lines.filter(({ kind }) => kind === "added").length}</ins>
              <del>−{lines.filter(({ kind }) => kind === "removed").length}</del>
            </summary>
            <LongList items={lines} step={400}>
              {(some) => (
                <div class="diff">
                  {some.map(({ kind, number, text }, index) => (
                    <div key={index} class={kind} data-line={number}>
                      <span>{text}</span>
                    </div>
                  ))}
                </div>
              )}
            </LongList>
          </details>
        ))
      }
    </LongList>
  );
}
