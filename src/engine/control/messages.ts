import { classifierFields } from "../../agents/answers.js";
import classifierPrompt from "../../prompts/classifier.md";
import { keywordIntent } from "../../run/keywords.js";
import { messageOf } from "../../system/errors.js";
import { fill } from "../../system/template.js";
import { oneLine } from "../../system/text.js";
import { consult } from "../calls/consult.js";
import { Halt } from "../halt.js";
import type { Run } from "../run.js";
import { actOn, HELD_OPTIONS, heldQuestion, type Intent } from "./intents.js";

const LONGEST_WAIT_MS = 5000;

export const KEPT_FOR_RESUME =
  "The run stopped before it could act on that. The message is kept, and is applied when the run goes on.";

/** Takes the user's messages to a live run. Each is handled at once, so a cancel never waits behind a classifier. */
export class MessageRouter {
  private readonly pending = new Set<Promise<string>>();
  /** The messages that an earlier process recorded and never classified. */
  private readonly left: [received: number, text: string][];

  constructor(private readonly run: Run) {
    this.left = [...run.state.unclassified];
  }

  /** Resolves to gaffer's reply. Never rejects. */
  hear(text: string): Promise<string> {
    const reply = this.handle(text).catch(
      (error) => `The run stopped before it could act on that. ${messageOf(error)}`,
    );
    this.pending.add(reply);
    return reply.finally(() => this.pending.delete(reply));
  }

  /** Acts on what was said before the run last stopped, so that the first new call has it. */
  async catchUp(): Promise<void> {
    const { run } = this;
    settleHeldMessage(run);
    for (const [received, text] of this.left) {
      const intent = await this.classify(text, received);
      // By going on, the user has taken back a wish to stop.
      const isOutdated = intent === "cancel" || intent === "pause";
      actOn(run, isOutdated ? "status" : intent, text, { received });
    }
  }

  async settled(): Promise<void> {
    while (this.pending.size > 0) await Promise.all(this.pending);
  }

  private async handle(text: string): Promise<string> {
    const { run } = this;
    const keyword = keywordIntent(text);
    if (keyword) return actOn(run, keyword, text);
    const { reason } = run.signal;
    if (run.state.stop || (reason instanceof Halt && reason.stop.kind === "done"))
      return "The run has ended, so it did not hear that.";
    run.record({ type: "message.received", text });
    const received = run.state.seq;
    const intent = await this.classify(text, received).catch((error) => {
      // Going on would ignore the message, which a resume takes up again.
      run.abort(error);
      return null;
    });
    return intent ? actOn(run, intent, text, { received }) : KEPT_FOR_RESUME;
  }

  private async classify(message: string, received: number): Promise<Intent> {
    const { run } = this;
    const { start, tasks } = run.state;
    const current = [...tasks.values()]
      .filter(({ state }) => state === "running")
      .map(({ task }) => oneLine(task.goal));
    const answer = await consult(run, {
      key: `classify:${received}`,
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
function settleHeldMessage(run: Run): void {
  const { held } = run.state;
  if (!held) return;
  const reply = run.ask(held.key, heldQuestion(held.text));
  const chosen = Object.entries(HELD_OPTIONS).find(([option]) => option === reply.toLowerCase())?.[1];
  const intent = chosen ?? keywordIntent(reply);
  actOn(run, intent ?? "steer", intent ? held.text : `${held.text} (${reply})`, { held: held.key });
}
