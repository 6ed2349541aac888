import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { parse as parseJson } from "jsonc-parser";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { HOST_NAMES, setUpHost } from "../../src/hosts/index.js";
import { shellLine } from "../../src/hosts/launcher.js";
import { pathWith } from "../support/path.js";
import { project } from "../support/project.js";
import { scratch, writeFiles } from "../support/repo.js";

const [CONFIG, SETTINGS] = [".codex/config.toml", ".claude/settings.json"];
let home;
let state;
const read = (path) => fs.readFileSync(join(home, path), "utf8");
const change = (path, edit) => writeFiles(home, { [path]: edit(read(path)) });
const all = (options = {}) => HOST_NAMES.flatMap((host) => setUpHost(host, options));
const actions = (files) => files.flatMap(({ changes, problem }) => problem ?? changes.map(({ action }) => action));
const everything = (folder = home) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .map((path) => [path, fs.statSync(join(folder, path)).isFile() && fs.readFileSync(join(folder, path), "latin1")]),
  );

beforeEach(() => {
  [home, state] = [scratch(), scratch()];
  const env = { HOME: home, USERPROFILE: home, GAFFER_HOME: state };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  for (const name of ["CODEX_HOME", "CLAUDE_CONFIG_DIR", "PI_CODING_AGENT_DIR", "XDG_CONFIG_HOME"])
    vi.stubEnv(name, "");
  onTestFinished(() => vi.unstubAllEnvs());
});

const TOMLS = [
  "",
  "# only a comment",
  '\ufeff# mine\r\nmodel = "x" # keep\r\n\r\n[tui]\r\nnotifications = true\r\n',
  'tui.notifications = true\nmcp_servers.a.command = "x"\n\n[other]\nx = 1.0\n',
  'tui = { notifications = true }\nmcp_servers = { a = { command = "x" } }\n',
  'big = 9007199254740993\n[tui.nux]\n"a.b" = 1\n# about a\n[mcp_servers.a]\ncommand = """\n[tui]\n"""\n[[skills.config]]\nwhen = 2020-01-01',
  "[tui]\n# none yet\n\n[mcp_servers]\n# none yet\n",
];
const JSONS = [
  "",
  '{"model":"x"}',
  '\ufeff{\r\n\t// mine\r\n\t"model": "x", // keep\r\n}\r\n',
  '{\n    "hooks": {\n        "SessionStart": [{ "hooks": [{ "type": "command", "command": "mine" }] }]\n    } /* end */\n}',
  '{ "hooks": { "Stop": [] } }\n',
];
const commentsOf = (text) => text.match(/(#|\/\/|\/\*) [a-z ]+/g) ?? [];

test.each([
  ...TOMLS.map((text) => [CONFIG, text, (saved) => parseToml(saved.replace("\ufeff", "")), "# added later\n"]),
  ...JSONS.map((text) => [SETTINGS, text, (saved) => parseJson(saved) ?? {}, "// added later\n"]),
])("%s %j: set up once, undone byte for byte, and undone around a later edit", (path, text, parse, later) => {
  writeFiles(home, { [path]: text });
  const before = everything();
  expect(new Set(actions(all({ dryRun: true })))).toEqual(new Set(["add"]));
  expect([everything(), everything(state)]).toEqual([before, {}]);

  all();
  const once = everything();
  expect(commentsOf(read(path))).toEqual(commentsOf(text));
  if (text.includes("\r\n")) expect(read(path)).not.toMatch(/[^\r]\n/);
  expect(new Set(actions(all()))).toEqual(new Set(["unchanged"]));
  expect(everything()).toEqual(once);
  all({ undo: true });
  expect(everything()).toEqual(before);

  all();
  change(path, (saved) => saved + later);
  expect(new Set(actions(all({ undo: true })))).toEqual(new Set(["remove"]));
  expect(parse(read(path))).toEqual(parse(text));
  expect(commentsOf(read(path))).toEqual(commentsOf(text + later));
});

test.each([
  [CONFIG, '["tui"]\n  a=1 # one\n\n# next\n[ mcp_servers . "b" ]\n\tcommand="x"\n'],
  [CONFIG, 'a = 1\r\nb = 2\n[tui]\nx = 1\r\ny = """a\nb"""\n'],
  [CONFIG, "[tui]\nlist = [\n  1, # one\n]"],
  [SETTINGS, '{\n  "permissions": { "allow": ["a", "b"] }\n}\n'],
])("%s %j: the user's lines keep their layout", (path, text) => {
  writeFiles(home, { [path]: text });
  expect(new Set(actions(all()))).toEqual(new Set(["add"]));
  for (const line of text.split("\n")) expect(read(path)).toContain(line);
  change(path, (saved) => `${saved}\n`);
  all({ undo: true });
  expect(read(path).trimEnd()).toBe(text.trimEnd());
});

test("a new JSON file is laid out as the hosts lay out theirs", () => {
  all();
  for (const text of [SETTINGS, ".claude.json", ".codex/hooks.json"].map(read))
    expect(text).toBe(`${JSON.stringify(JSON.parse(text), null, 2)}\n`);
});

test("the user's own values stay, through setup and undo, and are never shown", () => {
  writeFiles(home, {
    [CONFIG]: '[tui]\nstatus_line = ["mine"]\n[mcp_servers.gaffer]\ncommand = "mine"\n',
    [SETTINGS]: '{"statusLine":{"type":"command","command":"mine"}}',
  });
  const before = everything();
  const files = all();
  expect(actions(files).filter((action) => action === "keep")).toHaveLength(3);
  expect(JSON.stringify(files)).not.toContain('"mine"');
  expect(JSON.parse(read(SETTINGS)).statusLine.command).toBe("mine");
  all({ undo: true });
  expect(everything()).toEqual(before);
});

test("undo leaves what the user has made their own, and takes the server with the options that the host added", () => {
  const skill = ".codex/skills/gaffer/SKILL.md";
  all();
  change(skill, (text) => `${text}My rule\n`);
  change(
    CONFIG,
    (text) => `${text.replace("git-branch", "cwd")}\n[mcp_servers.gaffer.tools.run]\napproval_mode = "approve"\n`,
  );
  change(".claude.json", (text) => JSON.stringify({ ...JSON.parse(text), starts: 3 }));
  all();
  all({ undo: true });
  expect(read(skill)).toContain("My rule");
  expect(read(CONFIG)).toBe('[tui]\nstatus_line = ["model-with-reasoning", "cwd", "context-remaining"]\n');
  expect(read(".claude.json")).toBe('{"starts":3}');
});

test.runIf(process.platform !== "win32")("a new Node is followed, with no second hook, and undo still restores", () => {
  writeFiles(home, { [SETTINGS]: '{ "model":"x" }' });
  const before = everything();
  all();
  const bin = join(scratch(), "it's a $folder");
  fs.mkdirSync(bin);
  fs.symlinkSync(process.execPath, join(bin, "node"));
  vi.stubEnv("PATH", bin);
  expect(actions(all()).filter((action) => action === "update")).toHaveLength(13);
  const { statusLine, hooks } = JSON.parse(read(SETTINGS));
  expect([hooks.SessionStart.length, hooks.Stop.length]).toEqual([2, 1]);
  expect(statusLine.command).toContain(shellLine([join(bin, "node")]));
  expect(execSync(statusLine.command, { cwd: home, env: { PATH: "" }, encoding: "utf8" })).toContain("No active modes");
  all({ undo: true });
  expect(everything()).toEqual(before);
});

test("the stop hook can be added later and taken out again, beside the user's own", () => {
  const mine = { hooks: [{ type: "command", command: "mine" }] };
  writeFiles(home, { [SETTINGS]: JSON.stringify({ hooks: { Stop: [mine] } }, null, 2) });
  const before = everything();
  // The same entries and receipts as from a release without a stop hook.
  all({ stopHook: false });
  const without = everything();
  expect(Object.values(without).join()).not.toContain("check --hook");

  expect(actions(all()).filter((action) => action === "add")).toHaveLength(8);
  const ours = { type: "command", command: expect.stringMatching(/ check --hook claude$/), timeout: 600 };
  expect(JSON.parse(read(SETTINGS)).hooks.Stop).toEqual([mine, { hooks: [ours] }]);
  expect(read(".pi/agent/extensions/gaffer.js")).toContain('gaffer.cjs","check","--hook","pi"]');
  expect(read(".config/opencode/plugins/gaffer.js")).toContain('gaffer.cjs","check","--hook","opencode"]');

  expect(actions(all({ stopHook: false })).filter((action) => action === "remove")).toHaveLength(8);
  expect(everything()).toEqual(without);
  all({ undo: true });
  expect(everything()).toEqual(before);
});

test("doctor tells of a missing stop hook, and does not call it a fault", async () => {
  const app = project({ files: {}, env: { PATH: pathWith("git", "node") } });
  await app.gaffer("setup", "--claude", "--no-stop-hook");
  const { findings } = (await app.gaffer("doctor", "--json")).report;
  expect(findings.at(-1)).toMatchObject({ level: "ok", text: expect.stringContaining("no stop hook") });
});

test("with its receipts lost, undo still removes what can only be gaffer's", () => {
  all();
  writeFiles(state, { hosts: null });
  all({ undo: true });
  expect(Object.values(everything()).join()).not.toContain("gaffer");
});

test.runIf(process.platform !== "win32")(
  "links stay links, also a dangling one, and a private file stays private",
  () => {
    writeFiles(home, { "dotfiles/codex.toml": "# mine\n", ".codex/x": "", ".claude/x": "" });
    fs.chmodSync(join(home, "dotfiles/codex.toml"), 0o600);
    fs.symlinkSync("../dotfiles/codex.toml", join(home, CONFIG));
    fs.symlinkSync("../dotfiles/claude.json", join(home, SETTINGS));
    all();
    expect(read("dotfiles/codex.toml")).toContain("status_line");
    expect(read("dotfiles/claude.json")).toContain("statusLine");
    for (const path of [CONFIG, ".claude.json"]) expect(fs.statSync(join(home, path)).mode & 0o777).toBe(0o600);
    all({ undo: true });
    expect(everything(join(home, "dotfiles"))).toEqual({ "codex.toml": "# mine\n" });
    for (const path of [CONFIG, SETTINGS]) expect(fs.lstatSync(join(home, path)).isSymbolicLink()).toBe(true);
  },
);

test.each([
  [CONFIG, 'key = "hunter2\n'],
  [CONFIG, "tui = 3\n"],
  [CONFIG, Buffer.from("# caf\xe9\n", "latin1")],
  [SETTINGS, '{"key": "hunter2"'],
  [SETTINGS, "[]"],
  [SETTINGS, '{"hooks":{"SessionStart":"x"}}'],
  [SETTINGS, '{"hooks":null}'],
])("%s %j is left alone", (path, text) => {
  writeFiles(home, { [path]: text });
  const refused = all().filter(({ problem }) => problem);
  expect(refused.map((file) => file.path)).toEqual([join(home, path)]);
  expect(refused[0].problem).not.toContain("hunter2");
  expect(fs.readFileSync(join(home, path))).toEqual(Buffer.from(text));
});

test("the command honours the hosts' own variables, and exits 2 for a file that it left alone", async () => {
  const app = project({ files: {}, env: { CODEX_HOME: join(home, "a"), CLAUDE_CONFIG_DIR: join(home, "b") } });
  writeFiles(home, { "b/settings.json": "{" });
  const { code, stdout, stderr } = await app.gaffer("setup", "--codex", "--claude");
  expect([code, stdout, stderr]).toEqual([
    2,
    expect.stringContaining("+ MCP server"),
    expect.stringContaining("left alone"),
  ]);
  expect(read("a/config.toml")).toContain("[mcp_servers.gaffer]");
  expect(read("b/.claude.json")).toContain("mcpServers");
  expect(fs.readdirSync(app.home)).toEqual(["state"]);
});
