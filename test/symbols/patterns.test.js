import { expect, test } from "vitest";
import { signaturesFor, targetText } from "../../src/run/views/large-files.js";

const padded = (...parts) => `${parts.join("\n\n")}\n${"\n".repeat(500)}`;
const shown = (text, goal) => [...targetText("a", text, goal).matchAll(/```\n(.*?)\n```/gs)].map(([, code]) => code);

const STATUS = `res.status = function status(code) {\n${"  check(code);\n\n".repeat(10)}  return this;\n};`;
const SET = "res.set =\nres.header = function header(field) {\n  return this;\n};";
const SEND = "res.send = function send(body) {\n  return this;\n};";
const RESPONSE = padded(STATUS, SET, SEND, "function stringify(value, status, response, code) {\n  return value;\n}");

test.each([
  ["Add res.created(), which sets the response code like res.status does", [STATUS]],
  ["Make `set` and `send` chain", [SET, SEND]],
  ["Reject a status that is out of range", [STATUS]],
  ["Something else entirely", [SEND]],
])("the pattern for %j is whole", (goal, patterns) => {
  expect(shown(RESPONSE, goal)).toEqual(patterns);
});

test.each([
  [
    "class Cart:",
    "    @cached\n    def total(\n        self,\n    ):\n        return 1",
    "    def clear(self):\n        pass",
  ],
  ["class Cart {", "  async total(tax: number): Promise<number> {\n    return 1;\n  }", "}"],
  ["package cart", "func (c *Cart) total() int {\n\treturn 1\n}", "func other() {}"],
  ["impl Cart {", "    #[inline]\n    pub fn total(&self) -> u8 {\n        1\n    }", "}"],
  ["public class Cart {", "    public int total(int tax) throws Oops {\n        return 1;\n    }", "}"],
  ["class Cart", "  def total\n    1\n  end", "end"],
])("a named method is found after %j", (head, method, tail) => {
  expect(shown(padded(head, method, tail), "Round Cart.total")).toEqual([method]);
});

test("named code that is too long to show is pointed at", () => {
  const text = targetText("a", padded(`function huge() {\n${"  step();\n".repeat(300)}}`), "Mend huge()");
  expect(text).toMatch(/huge, in lines 1 to 302\.$/);
});

test("of a long list of signatures, a task gets those that bear on its goal", () => {
  const all = [...Array.from({ length: 60 }, (_, n) => `f${n}`), "sendStatus", "status"].map((name) => ({ name }));
  expect(signaturesFor("Do as res.status does", all)).toEqual([{ name: "status" }, { name: "sendStatus" }]);
  expect(signaturesFor("Do as res.status does", all.slice(-5))).toHaveLength(5);
});
