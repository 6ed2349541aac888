import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ownIdentity } from "../../src/system/process/identity.js";
import { endLeftovers, runProcess, shell, spawnTree } from "../../src/system/process/supervisor.js";
import { listProcessesSync, readProcess } from "../../src/system/process/table.js";
import { answers, bundled, eventually, fixture, node, running, scratch, start } from "./support.js";

const cwd = scratch();
const host = (registry, command) => [process.execPath, hostScript, registry, ...command];
const hostScript = bundled("host");
const parent = (how, then = "stay") => [process.execPath, fixture("parent"), how, then];
const idle = node("setTimeout(() => {}, 170_000)");
const records = (registry) => readdirSync(registry).map((name) => join(registry, name));
const recorded = (registry, pid) => records(registry).some((path) => readFileSync(path, "utf8").includes(`[${pid},`));

describe("runProcess", () => {
  test("passes input, environment and folder, and gives back lines, tail and code", async () => {
    const script = `const input = require("fs").readFileSync(0, "utf8");
      console.log([input, process.env.ADDED, "PATH" in process.env, process.cwd()].join("|"));
      process.stderr.write("no line end"); process.exitCode = 7;`;
    const lines = {};
    const onLine = (line, stream) => Object.assign(lines, { [stream]: line });
    const result = await runProcess(node(script), { cwd, input: "é", env: { ADDED: "1", PATH: undefined }, onLine });
    expect(lines).toEqual({ stdout: `é|1|false|${cwd}`, stderr: "no line end" });
    expect(result).toMatchObject({ code: 7, timedOut: false, tail: expect.stringContaining("no line end") });
  });

  test("runs a shell line, and keeps arguments as text", async () => {
    expect((await runProcess(shell("echo one && exit 4"), { cwd })).code).toBe(4);
    const words = ["$(echo x) & %PATH%", "a 'b' \"c\"", ""];
    const { tail } = await runProcess([...node("console.log(JSON.stringify(process.argv.slice(1)))"), ...words], {
      cwd,
    });
    expect(JSON.parse(tail)).toEqual(words);
  });

  test("loses no line of a flood, and keeps only its last 64 KB", async () => {
    let count = 0;
    const flood = node('process.stdout.write("€€€€€€€€€\\n".repeat(300_000) + "end")');
    const { tail } = await runProcess(flood, { cwd, onLine: () => count++ });
    expect(count).toBe(300_001);
    expect(tail).toMatch(/^[€\n]+end$/);
    expect(Buffer.byteLength(tail)).toBeGreaterThan(65_530);
    expect(Buffer.byteLength(tail)).toBeLessThanOrEqual(65_536);
  });

  test.each([
    [["gaffer-no-such-program"], cwd, /not found/],
    [idle, join(cwd, "missing"), /folder .* does not exist/],
    [[...idle, "a\0b"], cwd, /cannot start/],
    [[], cwd, /cannot start/],
  ])("says why %j cannot start", async (command, folder, why) => {
    const registry = scratch();
    const result = await runProcess(command, { cwd: folder, input: "x", registry });
    expect(result).toMatchObject({ code: null, startError: expect.stringMatching(why) });
    expect(records(registry)).toEqual([]);
  });

  test("input that is never read does no harm", async () => {
    expect((await runProcess(node(""), { cwd, input: Buffer.alloc(5_000_000) })).code).toBe(0);
  });

  test("a program that is timed out never reports success, and a huge limit is no limit", async () => {
    const result = await runProcess(parent("plain", "exit-0-on-term"), { cwd, timeoutMs: 500 });
    expect(result).toMatchObject({ timedOut: true, code: null });
    expect(await runProcess(node(""), { cwd, timeoutMs: 2 ** 40 })).toMatchObject({ timedOut: false, code: 0 });
  });

  test.each(["abort", "throw"])("an %s from a listener ends the tree before the call rejects", async (way) => {
    const controller = new AbortController();
    const reason = new Error("enough");
    let pids = [];
    const onLine = (line) => {
      pids = JSON.parse(line);
      if (way === "throw") throw reason;
      controller.abort(reason);
    };
    await expect(runProcess(parent("session"), { cwd, signal: controller.signal, onLine })).rejects.toBe(reason);
    expect(pids).toHaveLength(2);
    expect(running(...pids)).toEqual([]);
  });
});

describe("a tree", () => {
  test.each(["plain", "bare", "session", "session stubborn", "session pipes", "session bare pipes"])(
    "takes a %s descendant with it when the root exits",
    async (how) => {
      const { tail, code } = await runProcess(parent(how, "exit"), { cwd });
      expect(code).toBe(0);
      expect(running(...JSON.parse(tail))).toEqual([]);
    },
  );

  test("ends without touching another tree or a bystander", async () => {
    const [doomed, spared] = [1, 2].map(() => spawnTree(parent("session bare stubborn"), { cwd }));
    const bystander = start(idle);
    const [doomedPids, sparedPids] = await Promise.all([answers(doomed.stdout)(), answers(spared.stdout)()]);
    await Promise.all([doomed.end(), doomed.end()]);
    doomed.stdin.write("harmless");
    expect(running(...doomedPids, ...sparedPids, bystander.pid)).toEqual([...sparedPids, bystander.pid]);
    await spared.end();
  });

  test("remembers a descendant that only its parentage gave away", async () => {
    const registry = scratch();
    const tree = spawnTree(parent("session bare"), { cwd, registry });
    const [, daemon] = await answers(tree.stdout)();
    await eventually(() => recorded(registry, daemon)).toBe(true);
    tree.stdin.write("exit\n");
    expect(await tree.exited).toEqual({ code: 0, signal: null });
    expect(running(daemon)).toEqual([]);
    expect(records(registry)).toEqual([]);
  });

  test("keeps its output for a reader that comes late", async () => {
    const tree = spawnTree(node('process.stdout.write("x".repeat(20_000))'), { cwd });
    await tree.exited;
    expect((await tree.stdout.toArray()).join("")).toHaveLength(20_000);
  });

  test("includes the trees of a gaffer that ran inside it and was killed", async () => {
    const tree = spawnTree(host(scratch(), parent("session")), { cwd });
    const pids = await answers(tree.stdout)();
    process.kill(readProcess(pids[0]).parent, "SIGKILL");
    await tree.exited;
    expect(running(...pids)).toEqual([]);
  });
});

describe("when gaffer goes", () => {
  test.each(["exit", "SIGINT", "SIGTERM", "SIGHUP"])("by %s, its trees go too", async (way) => {
    const gaffer = start(host(scratch(), parent("session stubborn")));
    const pids = await gaffer.next();
    if (way === "exit") gaffer.stdin.write("exit\n");
    else gaffer.kill(way);
    expect(await gaffer.gone).toEqual(way === "exit" ? [3, null] : [null, way]);
    await eventually(() => running(...pids)).toEqual([]);
  });

  test("a Ctrl-C that it handles does not reach them", async () => {
    const env = { ...process.env, HOST_HANDLES_SIGINT: "1" };
    const gaffer = start(host(scratch(), parent("plain")), { detached: true, env });
    const pids = await gaffer.next();
    process.kill(-gaffer.pid, "SIGINT");
    expect(await gaffer.next()).toBe("handled");
    expect(running(...pids)).toEqual(pids);
    gaffer.stdin.write("exit\n");
    await gaffer.gone;
  });
});

describe("endLeftovers", () => {
  async function crash(how) {
    const registry = scratch();
    const gaffer = start(host(registry, parent(how)));
    const [agent, daemon] = await gaffer.next();
    await eventually(() => recorded(registry, daemon)).toBe(true);
    expect(await endLeftovers(registry)).toBe(0);
    // The reaper first, or it would leave nothing to find.
    const isReaper = ({ pid, parent }) => parent === gaffer.pid && pid !== agent;
    for (const { pid } of listProcessesSync().filter(isReaper)) process.kill(pid, "SIGKILL");
    gaffer.kill("SIGKILL");
    await gaffer.gone;
    process.kill(agent, "SIGKILL");
    expect(running(daemon)).toEqual([daemon]);
    return { registry, daemon, record: records(registry)[0] };
  }

  test("ends a recorded daemon whose parent has died, past a torn line", async () => {
    const { registry, daemon, record } = await crash("session bare");
    appendFileSync(record, '{"since":1,"pip');
    expect(await endLeftovers(registry)).toBe(1);
    expect(running(daemon)).toEqual([]);
    expect(records(registry)).toEqual([]);
  });

  test("needs only the line that is written before the root starts", async () => {
    const { registry, daemon, record } = await crash("session");
    writeFileSync(record, readFileSync(record, "utf8").split("\n")[0]);
    expect(await endLeftovers(registry)).toBe(1);
    expect(running(daemon)).toEqual([]);
  });

  test.each([
    ["a reused pid", { start: 1 }, -1, 0],
    ["the same pid and start time from before a reboot", { boot: "earlier" }, 0, 0],
    ["a true member", { start: 1 }, 0, 1],
  ])("knows %s", async (_, change, shift, ended) => {
    const registry = scratch();
    const { pid } = start(idle, { detached: true });
    const members = [[pid, readProcess(pid).start + shift]];
    const line = { owner: { ...ownIdentity(), ...change }, since: 0, pipes: [], members };
    writeFileSync(join(registry, `${crypto.randomUUID()}.tree`), JSON.stringify(line));
    expect(await endLeftovers(registry)).toBe(ended);
    expect(running(pid)).toEqual(ended ? [] : [pid]);
  });

  test("finds nothing in a folder that is missing", async () => {
    expect(await endLeftovers(join(cwd, "missing"))).toBe(0);
  });
});
