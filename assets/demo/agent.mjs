// The demo's agent. It is a script, not a model: it speaks the jsonl protocol and plays one fixed part.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const paceMs = Number(process.argv[2] ?? 0);
const emit = (event) => process.stdout.write(`${JSON.stringify(event)}\n`);

async function tool(name, kind, path, act) {
  emit({ type: "tool_start", name, args: path });
  await sleep(paceMs);
  const result = act();
  emit({ type: "tool", name, kind, args: path, result: result ?? "ok", changed: kind === "edit" });
  return result;
}
const read = (path) => tool("read", "read", path, () => readFileSync(path, "utf8"));
const write = (path, text) =>
  tool("write", "edit", path, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  });

const PLAN = {
  goal: "Add discount codes to the cart",
  tasks: [
    {
      id: "codes",
      goal: "Add discount(cents, code), where TEA10 takes off a tenth",
      files: ["src/discount.js"],
      tests: ["test/discount.test.js"],
    },
    {
      id: "cart",
      goal: "Let total(items, code) apply a discount code",
      files: ["src/cart.js", "test/cart.test.js"],
      needs: ["codes"],
    },
  ],
  criteria: [{ text: "A cart with TEA10 costs a tenth less, and one without costs what it did", check: "node --test" }],
};

const DISCOUNT_TESTS = `import assert from "node:assert/strict";
import test from "node:test";
import { discount } from "../src/discount.js";

test("TEA10 takes off a tenth", () => assert.equal(discount(2000, "TEA10"), 1800));
test("an unknown code takes off nothing", () => assert.equal(discount(2000, "FREE"), 2000));
`;
const discountSource = (price) => `const PERCENT_OFF = new Map([["TEA10", 10]]);

export function discount(cents, code) {
  const percent = PERCENT_OFF.get(code) ?? 0;
  return ${price};
}
`;
const cartSource = (parameter) => `import { discount } from "./discount.js";

/** The price of a cart, in cents. */
export function total(items, ${parameter}) {
  const price = items.reduce((sum, { cents, count }) => sum + cents * count, 0);
  return discount(price, code);
}
`;
const CART_TEST =
  'test("a code lowers the total", () => assert.equal(total([{ cents: 1000, count: 2 }], "TEA10"), 1800));\n';

const workers = {
  async codes(isRepair) {
    await read("test/discount.test.js");
    await write(
      "src/discount.js",
      discountSource(isRepair ? "Math.round((cents * (100 - percent)) / 100)" : "cents - percent"),
    );
    return { summary: isRepair ? "Took off a percentage, not cents." : "Added discount(). All tests pass." };
  },
  async cart(isRepair) {
    const tests = await read("test/cart.test.js");
    await write("src/cart.js", cartSource(isRepair ? 'code = ""' : 'code = "TEA10"'));
    await write("test/cart.test.js", (isRepair ? tests : tests.replace("750", "675")) + CART_TEST);
    return {
      summary: isRepair ? "total() applies a code only when given one." : "total() takes a code. The suite is green.",
    };
  },
};

const roles = {
  async scout() {
    await read("src/cart.js");
    await read("test/cart.test.js");
    return {
      summary: "Prices are whole cents, and tests use node:test.",
      files: [{ path: "src/cart.js", why: "adds up the cart" }],
    };
  },
  async planner() {
    await read("src/cart.js");
    return { summary: "Two tasks.", plan: PLAN };
  },
  async tester() {
    await write("test/discount.test.js", DISCOUNT_TESTS);
    return { summary: "Wrote two tests for discount()." };
  },
  worker: ({ task, purpose }) => workers[task](purpose === "fix"),
  async reviewer() {
    await read("src/discount.js");
    return { summary: "The script has no findings.", findings: [] };
  },
  classifier: () => ({ summary: "The script takes every message as a steer.", intent: "steer" }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.type !== "start") continue;
  emit({ type: "result", value: { status: "DONE", ...(await roles[message.role](message)) } });
  process.stdin.destroy();
  break;
}
