import type { Adapter } from "./driver.js";
import { promptWithSchema } from "./prompt.js";
import { Tail } from "./tail.js";

/** A program that reads a prompt to its end and prints an answer. */
export const text: Adapter = ({ request, emit, finish }) => {
  const output = new Tail();
  return {
    begin({ stdin, stdout }) {
      stdout.on("data", (chunk: Buffer | string) => {
        output.add(chunk);
        emit({ type: "alive" });
      });
      stdin.end(promptWithSchema(request));
    },
    read: () => false,
    onExit({ code }) {
      const value = output.text();
      if (code === 0 ? value.trim() : /"status"\s*:\s*"[A-Z_]+"/.test(value)) finish({ type: "result", value });
    },
  };
};
