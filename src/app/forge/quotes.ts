// Text from a forge as a run's request. Anyone may have written it, so it gets in only as quotes: masked, cut to size,
// and apart from the user's own words.

import { quoteLength } from "../../run/follows.js";
import type { Quote } from "../../run/records.js";
import type { RunState } from "../../run/state.js";
import { UsageError } from "../../system/errors.js";
import { openRepo } from "../../system/git/repo.js";
import type { Repo } from "../../system/git/types.js";
import { createSecrets, type Secrets } from "../../system/secrets/index.js";
import { paragraphs } from "../../system/template.js";
import { clip, oneLine, plural, printable } from "../../system/text.js";
import { chainOf, type Finished } from "../after/finished.js";
import { refuseInsideRun } from "../inside-run.js";
import { proposedRef } from "../merged.js";
import { branchOnForge } from "./branch.js";
import { forgeAt } from "./forge.js";
import { addressOf, PUBLIC_HOST, remoteHosts, remotesFor } from "./remotes.js";
import type { Address, Comment, FailedCheck, Thread } from "./types.js";

const MOST_THREADS = 25;
const MOST_CHECKS = 5;
/** With its comments, as many quotes as are shown at full length. */
const MOST_ISSUE_PARTS = 5;

/** Characters that a page does not show and a model reads. */
const UNSEEN = /[\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu;
const CODE_OR_COMMENT = /(^```[\s\S]*?^```|`[^`\n]*`)|<!--[\s\S]*?-->/gm;

/** Masked last, since what is taken out may have split a secret. */
const plain = (secrets: Secrets, text: string): string => secrets.mask(printable(text).replace(UNSEEN, "")).trim();

/** What the page shows of it, so not its HTML comments. */
const shown = (secrets: Secrets, markdown: string): string => plain(secrets, markdown.replace(CODE_OR_COMMENT, "$1"));

const sourceOf = (secrets: Secrets, what: string, url: string): string =>
  `${oneLine(plain(secrets, what), 300)} (${oneLine(url, 500)})`;

/** The first comment, and as many of the latest as fit. */
function conversation(comments: readonly Comment[], length: number): string {
  const [first = "", ...replies] = comments.map(({ author, body }) => `${oneLine(author, 60)}: ${body}`);
  const whole = paragraphs(first, ...replies);
  if (whole.length <= length || replies.length === 0) return clip(whole, length);
  const opening = clip(first, Math.floor(length / 2));
  return paragraphs(opening, endOf(paragraphs(...replies), length - opening.length - 2));
}

const endOf = (text: string, length: number): string =>
  text.length <= length ? text : `…${text.slice(1 - length).replace(/^[\udc00-\udfff]/, "")}`;

const readable = (secrets: Secrets, comments: readonly Comment[]): Comment[] =>
  comments.map((comment) => ({ ...comment, body: shown(secrets, comment.body) })).filter(({ body }) => body !== "");

export interface IssueRequest {
  /** For `startRun`. Of the issue it holds the title alone. */
  goal: string;
  /** For `startRun`'s `options`. */
  quotes: Quote[];
  notices: string[];
}

/** `issue` is a number or a URL. `text` is what the user adds in their own words. */
export async function issueRequest(request: {
  cwd?: string;
  issue: string | number;
  text?: string;
}): Promise<IssueRequest> {
  const { cwd = process.cwd(), text = "" } = request;
  refuseInsideRun(cwd);
  const repo = await openRepo(cwd);
  const { address, number } = await locateIssue(repo, `${request.issue}`.trim());
  const secrets = await createSecrets(repo.root);
  const issue = await (await forgeAt(repo.root, address?.host, secrets)).issue(address, number);

  const length = quoteLength(MOST_ISSUE_PARTS + 1);
  const body = shown(secrets, issue.body) || "It has only a title.";
  const parts = body.match(new RegExp(`[^]{1,${length}}(?<![\\ud800-\\udbff])`, "g")) ?? [];
  const comments = readable(secrets, issue.comments);
  const quotes = parts.slice(0, MOST_ISSUE_PARTS).map((part, index) => ({
    source: index === 0 ? sourceOf(secrets, `Issue ${number}, by ${issue.author}`, issue.url) : "The issue goes on",
    text: part,
  }));
  if (comments.length > 0) quotes.push({ source: "Comments on the issue", text: conversation(comments, length) });
  return {
    goal: paragraphs(`${oneLine(plain(secrets, issue.title), 150)} (issue ${number})`, text.trim()),
    quotes,
    notices: [
      ...(issue.isOpen ? [] : [`Issue ${number} is closed.`]),
      ...(parts.length > MOST_ISSUE_PARTS ? [`Issue ${number} is long, and its end is left out.`] : []),
    ],
  };
}

async function locateIssue(repo: Repo, given: string): Promise<{ address: Address | null; number: number }> {
  const [, plainNumber] = /^#?([1-9]\d{0,8})$/.exec(given) ?? [];
  if (plainNumber) return { address: (await remotesFor(repo)).target.address, number: Number(plainNumber) };
  const [, project = "", number] =
    /^(https?:\/\/.+?)(?:\/-)?\/(?:issues|work_items)\/([1-9]\d{0,8})\/?(?:[?#].*)?$/.exec(given) ?? [];
  const address = await addressOf(project);
  if (!address)
    throw new UsageError(`"${oneLine(given)}" is not an issue.`, "Give its number or its URL: gaffer run --issue 12");
  // gh and glab hand a token in the environment to whichever host they are pointed at.
  if (!PUBLIC_HOST.test(address.host) && !(await remoteHosts(repo)).includes(address.host))
    throw new UsageError(
      `No remote of this repo is on ${address.host}, so gaffer does not sign in there.`,
      "Add a remote that is, or give the issue's text as the goal.",
    );
  return { address, number: Number(number) };
}

/** The URL of the issue that the job came from. */
export function issueBehind({ start: { follows, options } }: RunState): string | undefined {
  const [first] = (follows ? follows.issue : options.quotes) ?? [];
  return /^Issue \d+, .* \((https?:\/\/[\w.:/-]+)\)$/.exec(first?.source ?? "")?.[1];
}

function placeText({ place }: Thread): string {
  if (!place) return "Review";
  const { file, line, isRemoved, isOutdated } = place;
  const at = `${file}${line === null ? "" : `:${line}`}`;
  return `Comment on ${at}${isRemoved ? ", a removed line" : ""}${isOutdated ? ", as it was in an earlier commit" : ""}`;
}

/**
 * The open threads and failed checks of the branch's pull request, less those that an earlier revision was given and
 * that have had no reply since. Refuses where there are none. `text` counts as the user's words, so it only counts them.
 */
export async function reviewRequest(
  repo: Repo,
  finished: Finished,
): Promise<{ text: string; quotes: Quote[]; notices: string[] }> {
  const { forge, route, pushed, secrets } = await branchOnForge(repo, finished.branch);
  const pull = (await forge.pullRequests(route)).find(({ state }) => state === "open");
  if (!pull) throw new UsageError(`${finished.branch} has no open pull request.`, "Open one: gaffer pr");
  // Now, before anything is spent on a revision that could not be pushed.
  const theirs = await pushed.tipWithin(finished);
  if (theirs) await repo.setRef(proposedRef(finished.branch), theirs);

  const notices: string[] = [];
  const doWithout = (error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    notices.push(error.problem);
  };
  const [allThreads, allChecks] = await Promise.all([
    forge.openThreads(route, pull),
    // A token may be allowed to read reviews and not checks.
    forge.failedChecks(route, pull).catch(doWithout),
  ]);
  const given = chainOf(repo.root, finished).flatMap(({ state }) => state.start.options.quotes ?? []);
  const isNew = (url: string) => !given.some(({ source }) => source.endsWith(`(${oneLine(url, 500)})`));
  const newThreads = allThreads.flatMap((thread) => {
    const comments = readable(secrets, thread.comments);
    const url = comments.at(-1)?.url;
    return url && isNew(url) ? { what: placeText(thread), comments, url } : [];
  });
  const newChecks = (allChecks ?? []).filter(({ url }) => isNew(url));
  const [threads, checks] = [newThreads.slice(0, MOST_THREADS), newChecks.slice(0, MOST_CHECKS)];
  const count = threads.length + checks.length;
  if (count === 0)
    throw new UsageError(
      `${pull.url} has no open review comment${allChecks ? " or failed check" : ""} that is new to gaffer.`,
      pull.head === finished.commit
        ? 'Say what is to change: gaffer revise "round down"'
        : "To push what has been done since: gaffer pr",
    );
  const left = newThreads.length + newChecks.length - count;
  if (left > 0)
    notices.push(`That leaves ${left} of the comments and checks for the next \`gaffer revise --from-pr\`.`);

  const length = quoteLength(count);
  const checkQuote = async ({ name, url, summary, log }: FailedCheck): Promise<Quote> => {
    const tail = plain(secrets, (await log?.().catch(doWithout)) ?? "");
    const text = tail ? endOf(tail, length) : clip(shown(secrets, summary), length) || "It has no log.";
    return { source: sourceOf(secrets, `Failed check ${name}`, url), text };
  };
  const quotes = [
    ...threads.map(({ what, comments, url }) => ({
      source: sourceOf(secrets, what, url),
      text: conversation(comments, length),
    })),
    ...(await Promise.all(checks.map(checkQuote))),
  ];
  const counted = [
    threads.length > 0 && plural(threads.length, "review comment"),
    checks.length > 0 && plural(checks.length, "failed check"),
  ];
  return { text: `Address ${counted.filter(Boolean).join(" and ")} on the pull request.`, quotes, notices };
}
