import { emitKeypressEvents, type Key } from "node:readline";
import { printable } from "../../system/text.js";

export interface Typing {
  onChange(text: string): void;
  onLine(text: string): void;
  onInterrupt(): void;
}

/** Reads lines while the live view owns the screen. Returns the function that gives the keyboard back. */
export function readTyping({ onChange, onLine, onInterrupt }: Typing): () => void {
  const { stdin } = process;
  let text = "";
  const onKey = (typed: string | undefined, key: Key) => {
    if (key.ctrl && key.name === "c") return onInterrupt();
    if (key.name === "return" || key.name === "enter") {
      if (text.trim() !== "") onLine(text.trim());
      text = "";
    } else if (key.name === "backspace") text = [...text].slice(0, -1).join("");
    else if (key.ctrl && key.name === "u") text = "";
    else if (key.ctrl && key.name === "w") text = text.replace(/\S*\s*$/, "");
    else if (typed && !key.ctrl && !key.meta) text += printable(typed).replaceAll("\t", " ");
    onChange(text);
  };
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on("keypress", onKey).resume();
  onChange(text);
  return () => {
    stdin.off("keypress", onKey).pause();
    if (stdin.readable) stdin.setRawMode(false);
  };
}
