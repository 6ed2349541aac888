// Code that does not parse has no statements to put probes before, and would else pass for proved.

import type { Node } from "../../../languages/symbols/syntax.js";
import { isTestFile } from "../../../languages/test-files.js";
import type { Observation } from "../../types.js";
import type { ChangedFile } from "../changed-code.js";
import type { EvidenceContext } from "../context.js";
import { lineOf } from "../sources.js";

const MOST_FILES = 5;
/** No language takes this. */
const NONSENSE = ") ] }\n";

function firstError(node: Node): Node {
  const inner = node.children.find((child) => child?.hasError || child?.isMissing);
  return inner ? firstError(inner) : node;
}

const isNewlyUnparsed = ({ path, before, after }: ChangedFile): boolean =>
  !isTestFile(path) && after?.root.hasError === true && !before?.root.hasError;

/** The grammar may be older than the language, so a file that the checks load and accept is taken to be sound. */
export async function unparsed({ code, lab }: EvidenceContext): Promise<Observation[]> {
  const found = await lab.each(code.files.filter(isNewlyUnparsed).slice(0, MOST_FILES), async ({ path, after }) => {
    const outcome = await lab.run({
      what: `whether a check loads ${path}`,
      edits: { [path]: (after?.syntax.opening ?? "") + NONSENSE },
    });
    if (!after || outcome?.verdict !== "passed") return [];
    const line = lineOf(firstError(after.root));
    return {
      severity: "warn",
      rule: "untested",
      file: path,
      line,
      lines: [line],
      subject: path,
      message: `No check loads ${path}, which seems to have a syntax error at line ${line}.`,
      impact: "The checks would pass whatever that file holds.",
      remedy: "Mend it, and add a test that imports the file.",
    } satisfies Observation;
  });
  return found.flat();
}
