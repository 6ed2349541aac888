// Both give text some shape by its lines. Neither makes a link, an image or any other markup of it.

function lineClass(line: string): string {
  if (/^\s+(CHANGES EXISTING TESTS|BREAKING):/.test(line)) return "loud";
  if (/^(\d+\. |Plan: )|^[A-Z][\w ]{0,30}:$/.test(line)) return "lead";
  return /^\s{2,}\S/.test(line) ? "detail" : "";
}

/** A question, in the same words as in a terminal. */
export const PlainText = ({ text }: { text: string }) => (
  <div class="plain-text">
    {text.split("\n").map((line, index) => (
      <div key={index} class={lineClass(line)}>
        {line}
      </div>
    ))}
  </div>
);

const BLOCK = /^(`{3,}).*\n(?<code>[\s\S]*?)\n\1$|^#{1,6} (?<heading>.*)|(?<table>(?:^\|.*\|$\n?)+)|^.+/gm;

const unescaped = (text: string) => text.replace(/\\([\\<|\]])/g, "$1");
const cellsOf = (row: string) => row.slice(2, -2).split(" | ").map(unescaped);

/** The Markdown that gaffer writes: headings, code, tables and lines of text. */
export const Prose = ({ text }: { text: string }) => (
  <div class="prose">
    {[...text.matchAll(BLOCK)].map(({ 0: whole, groups: { code, heading, table } = {}, index }) => {
      if (code !== undefined) return <pre key={index}>{code}</pre>;
      if (heading !== undefined) return <h3 key={index}>{unescaped(heading)}</h3>;
      if (table === undefined) return <p key={index}>{unescaped(whole).replace(/^- /, "• ")}</p>;
      const rows = table.split("\n").filter((row) => /[^-| ]/.test(row));
      return (
        <table key={index}>
          <tbody>
            {rows.map((row, place) => (
              <tr key={place}>
                {cellsOf(row).map((cell, at) => (place === 0 ? <th key={at}>{cell}</th> : <td key={at}>{cell}</td>))}
              </tr>
            ))}
          </tbody>
        </table>
      );
    })}
  </div>
);
