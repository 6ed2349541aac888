import { classifierFields } from "../../core/answers.js";
import { messageOf } from "../../core/errors.js";
import { keywordIntent } from "../../core/keywords.js";
import { fill } from "../../core/template.js";
import { oneLine } from "../../core/text.js";
import classifierPrompt from "../../prompts/classifier.md";
import { consult } from "../calls/consult.js";
import { Halt } from "../halt.js";
import type { Run } from "../run.js";
import { actOn, HELD_OPTIONS, heldQuestion, type Intent } from "./intents.js";

const LONGEST_WAIT_MS = 5000;

/** Takes the user's messages to a live run. Each is handled at once, so a cancel never waits behind a classifier. */
export class MessageDesk {
  private readonly pending = new Set<Promise<string>>();
  private heard = 0;

  constructor(private readonly run: Run) {}

  /** Resolves to gaffer's reply. Never rejects. */
  hear(text: string): Promise<string> {
    const reply = this.handle(text).catch(
      (error) => `The run stopped before it could act on that. ${messageOf(error)}`,
    );
    this.pending.add(reply);
    return reply.finally(() => this.pending.delete(reply));
  }

  async settled(): Promise<void> {
    while (this.pending.size > 0) await Promise.all(this.pending);
  }

  private async handle(text: string): Promise<string> {
    const { run } = this;
    const keyword = keywordIntent(text);
    if (keyword) return actOn(run, keyword, text);
    run.signal.throwIfAborted();
    return actOn(run, await this.classify(text), text);
  }

  private async classify(message: string): Promise<Intent> {
    const { run } = this;
    const { start, tasks, seq } = run.state;
    const current = [...tasks.values()]
      .filter(({ state }) => state === "running")
      .map(({ task }) => oneLine(task.goal));
    const answer = await consult(run, {
      key: `classify:${seq}:${++this.heard}`,
      role: "classifier",
      fields: classifierFields,
      prompt: fill(classifierPrompt, {
        goal: oneLine(start.goal, 500),
        now: current.join("; ") || (run.state.phase ?? "starting"),
        message,
      }),
      at: null,
      mayAsk: false,
      longestWaitMs: LONGEST_WAIT_MS,
    }).catch((error) => {
      // With no classifier to be had, the user is asked what they meant.
      if (error instanceof Halt && !run.signal.aborted) return null;
      throw error;
    });
    return answer?.ok ? answer.value.intent : "ambiguous";
  }
}

/** Acts on a message that could have meant "stop", once the user has said what they meant. */
export function settleHeldMessage(run: Run): void {
  const { held } = run.state;
  if (!held) return;
  const reply = run.ask(held.key, heldQuestion(held.text));
  const chosen = Object.entries(HELD_OPTIONS).find(([option]) => option === reply.toLowerCase())?.[1];
  const intent = chosen ?? keywordIntent(reply);
  actOn(run, intent ?? "steer", intent ? held.text : `${held.text} (${reply})`, held.key);
}
