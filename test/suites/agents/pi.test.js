import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/repo.js";
import { adapterSuite, done, run } from "./support/adapter-suite.js";

describe.each(["pi", "pi-0.74"])("%s", (name) => {
  adapterSuite(name);

  test("having no key is an auth error", async () => {
    const { outcome } = await run(name, () => done, { prepare: ({ home }) => writeFiles(home, { ".pi": null }) });
    expect(outcome.kind).toBe("auth");
  });
});
