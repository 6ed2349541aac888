// NaN is neither above nor below anything, so it gets past a test that only fails where a difference is too large.
import { replace } from "../../../languages/evidence/splices.js";
import { anyOf } from "../../../languages/table.js";
import { type ChangedCode, isOnAddedLine, mendOf } from "../changed-code.js";
import { ownNodes } from "../statements.js";
import type { Suspect } from "./suspect.js";

const isNotANumber = anyOf(({ evidence }) => evidence?.idioms?.notANumber);

export function answersWithNaN(code: ChangedCode): Suspect[] {
  const isExpected = () => code.files.some(({ after }) => after?.testParts.some(({ text }) => /nan\b/i.test(text)));
  return mendOf(code).flatMap((statement): Suspect[] => {
    const { source, file } = statement;
    const node = ownNodes(statement).find((each) => isNotANumber(each.text) && isOnAddedLine(file, each));
    if (!node || !/^return\b/.test(statement.node.text) || isExpected()) return [];
    const what = "answers with NaN, which no test expects and a check of a difference lets through";
    return [{ source, node, what, mayBeHonest: true, without: [[{ ...replace(node, "0.0"), source }]] }];
  });
}
