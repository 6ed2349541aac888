import { describe, expect, test } from "vitest";
import { gateReply, keywordIntent } from "../../src/run/keywords.js";

const cases = (table) =>
  Object.entries(table).flatMap(([meaning, texts]) => texts.map((text) => [text, meaning === "none" ? null : meaning]));

describe("keywordIntent", () => {
  test.each(
    cases({
      cancel: [
        "stop",
        "Stop, please!",
        " ABORT. ",
        "could you cancel the run?",
        "ｓｔｏｐ",
        "wait, stop",
        "status? cancel!",
      ],
      pause: ["wait", "Pause, thanks", "hold on", "đợi", "ĐỢI một chút nhé", "doi", "tạm dừng", "skip... wait"],
      status: ["status?", "Where are you?", "what’s the status", "tiến độ", "tiến độ".normalize("NFD"), "tien do"],
      skip: ["skip this", "Next!", "please skip this task", "bỏ qua", "bo qua di"],
      none: [
        ...["", "please", "ok", "don't stop", "do not stop", "never cancel", "stop using lodash", "next, add tests"],
        ...[
          "đừng",
          "đừng dừng",
          "dung dung",
          "dung bo qua",
          "dung roi",
          "đúng",
          "đúng rồi",
          "dùng",
          "đổi",
          "stopwatch",
          "wait for the build",
          "skip the tests",
        ],
        ...["stop 3", "stop 不要", `stop${" please".repeat(8)}`],
      ],
    }),
  )("%j is %s", (text, intent) => expect(keywordIntent(text)).toBe(intent));

  test.each(["dừng", "DỪNG LẠI đi", "dừng".normalize("NFD"), "dung lai", "làm ơn dừng lại"])("%j cancels", (text) =>
    expect(keywordIntent(text)).toBe("cancel"),
  );
});

describe("gateReply", () => {
  test.each(
    cases({
      approve: [
        "approve",
        "Y",
        "yes please",
        "OK!",
        "LGTM 👍",
        "go ahead",
        "looks good, thanks",
        "đồng ý",
        "👍",
        "no problem",
      ],
      reject: [
        "no",
        "Nope.",
        "no thanks",
        "no, use X instead",
        "reject: too big",
        "reject it is too big",
        "don't approve",
        "không đồng ý",
      ],
      defer: ["defer", "later", "Not now, thanks", "no, not now", "defer: after the release", "để sau"],
      none: [
        ...[
          "",
          "thanks",
          "yes but drop task 2",
          "yes, and add tests",
          "ok?",
          "yes no",
          "no, go ahead",
          "not good",
          "ok 👎",
        ],
        ...[
          "no tests are needed",
          "approve only task 1",
          "yes, later",
          "later tasks should use zod",
          "yes ".repeat(1000),
        ],
      ],
    }),
  )("%j is %s", (text, reply) => expect(gateReply(text)).toBe(reply));
});
