import { expect, test } from "vitest";
import { auditMarkup } from "../../src/specialists/design/audit.js";
import { measure } from "../../src/specialists/design/contrast.js";
import { detectPlatform } from "../../src/specialists/design/platform.js";
import { project } from "../support/project.js";
import { snapshotOf } from "../support/snapshot.js";

const FILE = ".gaffer/design-system.md";
const colors = (ink, paper) => [
  { name: "paper", role: "background", value: "#fff", ...paper },
  { name: "ink", role: "text", value: "black", on: ["paper"], ...ink },
];
const system = (palette) => () => ({
  direction: "Plain.",
  colors: palette,
  typography: [{ name: "body", value: "1rem/1.5 system-ui" }],
  spacing: [{ name: "gap", value: "0.5rem" }],
  writing: {
    voice: "Calm",
    buttons: "Book visit",
    errors: "Say the cure",
    emptyStates: "No visits",
    confirmations: "Cancel?",
  },
});

test("poor contrast goes back, cannot be relabelled or hidden, and blocks at the cap with the user's file intact", async () => {
  const pale = { name: "hint", role: "text", value: "#777", on: ["paper"] };
  const withHint = (change) => system([...colors(), { ...pale, ...change }]);
  const box = project({
    files: { "index.html": '<img src="a.png">' },
    config: { checks: [] },
    roles: {
      specialist: [withHint(), withHint({ role: "decoration" }), withHint({ on: [] }), withHint({ value: "#767676" })],
    },
  });
  box.write({ [FILE]: "MY NOTES" });
  const { code } = await box.gaffer("design");
  expect([code, box.calls().length, box.read(FILE)]).toEqual([1, 3, "MY NOTES"]);
  expect(box.calls()[1].prompt).toContain("contrast is 4.47:1 and must be 4.5:1");

  const { report } = await box.gaffer("resume", "darken the hint", "--json");
  expect(report).toMatchObject({
    status: "DONE_WITH_CONCERNS",
    platform: "web",
    audit: { findings: [{ rule: "wcag/h37" }] },
  });
  expect(box.read(FILE)).toMatch(/\| hint \| paper \| light \| 4\.54:1.*UX writing.*Book visit/s);
  expect(box.read(`.gaffer/runs/${report.run}/previous-design-system.md`)).toBe("MY NOTES");
});

test.each([
  [{}, {}, [21]],
  [{ value: "rgb(0 0 0 / 50%)" }, {}, [3.97]],
  [{ value: "oklch(1 0 0)" }, { value: "hsl(240 100% 50%)" }, [8.59]],
  [{}, { dark: "#000" }, [21, 1]],
])("%j on %j has the contrast %j", (ink, paper, ratios) =>
  expect(measure(colors(ink, paper), new Map()).pairs.map(({ ratio }) => ratio)).toEqual(ratios),
);

test.each([
  [{ value: "var(--ink)" }, {}, /no CSS colour/],
  [{ on: ["card"] }, {}, /not among/],
  [{}, { value: "#fff8" }, /opaque/],
  [{ role: "large-text" }, {}, /role "text"/],
])("%j on %j cannot be measured", (ink, paper, fault) =>
  expect(measure(colors(ink, paper), new Map()).faults).toEqual([expect.stringMatching(fault)]),
);

test.each([
  [{ "package.json": '{"dependencies":{"expo":"52"}}', "android/AndroidManifest.xml": "" }, "react-native"],
  [{ "pubspec.yaml": "dependencies:\n  flutter:\n", "ios/A.xcodeproj/p": "" }, "flutter"],
  [{ "Sources/A.swift": "import SwiftUI" }, "ios"],
  [{ "app/AndroidManifest.xml": "" }, "android"],
  [{ "package.json": '{"devDependencies":{"electron":"1","vue":"3"}}' }, "desktop"],
  [{ "main.go": "", "examples/AndroidManifest.xml": "" }, "web"],
])("%j is for %s", async (files, platform) =>
  expect((await detectPlatform(snapshotOf(files))).platform).toBe(platform),
);

const audit = (files) => auditMarkup(snapshotOf(files), new AbortController().signal);

test.each([
  [
    "a.tsx",
    "const A = (p: P) => (\n<div onClick={() => a > b}>\n<img {...p} /><img alt={p.alt} /><button>{p.label}</button>\n{p.on && <img src={p.src} />}\n<button><CloseIcon /></button></div>);",
    [4, 5],
  ],
  [
    "a.jsx",
    '<Form>\n<label htmlFor={id}>Name</label><input id={id} />\n<a href="/"><Logo /></a>\n<input placeholder="Mail" /></Form>',
    [4],
  ],
  [
    "a.vue",
    '<script>\na < b\n</script><template><img :alt="a" @load="n > 1"><button>{{ a < b }}</button><a href="/"><slot /></a>\n<img :src="b"></template>',
    [4],
  ],
  [
    "a.svelte",
    "<img {alt} {src}>\n{#if a < b}<button on:click={() => go({})}>{label}</button>\n<img src={b}>{/if}",
    [3],
  ],
  [
    "a.html",
    "<!doctype html>\n<html>\n<head><title>{{ title }}</title></head><body><h1>A</h1>\n<h3>B</h3></body></html>",
    [2, 4],
  ],
  [
    "form.html",
    '<html th:replace="~{layout}"><body><h2>A</h2>\n<input th:replace="~{field}" /><input th:field="*{name}" />\n<button title="Close"></button><img th:alt="#{logo}">\n<img th:src="@{a.png}"></body></html>',
    [4],
  ],
])("the audit of %s finds its faults on their lines, and no others", async (file, text, lines) => {
  const { findings, gaps } = await audit({ [file]: text });
  expect([findings.map(({ line }) => line), gaps]).toEqual([lines, []]);
});

test("the audit says what it could not read", async () => {
  const { audited, gaps } = await audit({ "a.jsx": "<div></div> )", "Home.swift": "", "b.js": "a < b" });
  expect([audited, gaps]).toEqual([0, [expect.stringContaining("a.jsx"), expect.stringContaining("Home.swift")]]);
});
