import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { leads } from "../../src/specialists/lookup/copies.js";
import { findLibraries, librariesIn } from "../../src/specialists/lookup/installed.js";
import { judgeLocal, judgeWeb } from "../../src/specialists/lookup/sources.js";
import { project } from "../support/project.js";
import { scratch, writeFiles } from "../support/repo.js";

const TYPES = "// Padding\nexport function pad(text: string, width: number): string;\n";
const NPM = {
  ".gitignore": "node_modules\n",
  "package.json": '{"dependencies":{"padder":"^2","absent":"1"}}',
  "node_modules/padder/package.json": '{"version":"2.3.1"}',
  "node_modules/padder/index.d.ts": TYPES,
  "node_modules/once/package.json": '{"version":"1.0.0"}',
};
const cite = (quote, file = "installed-library/index.d.ts") => ({
  answer: "It pads.",
  sources: [{ file, line: 1, quote }],
});
const looking = (specialist) => project({ files: NPM, config: { checks: [] }, roles: { specialist } });

test("an agent that forges its source, even in its own copy, gets no answer through", async () => {
  const box = looking((call) => {
    call.write({ "installed-library/index.d.ts": "export function padCenter()" });
    return cite("export function padCenter()");
  });
  const { code, report } = await box.gaffer("lookup", "padder.padCenter", "--json");
  expect([code, report.answer, box.calls().map(({ purpose }) => purpose)]).toEqual([
    1,
    undefined,
    ["lookup", "lookup"],
  ]);
  expect(box.read("node_modules/padder/index.d.ts")).toBe(TYPES);
});

test("the installed files answer first, and the web only what they lack", async () => {
  const box = looking([
    (call) => cite(call.read("installed-library/index.d.ts").split("\n")[1]),
    () => ({ missing: "Nothing on emoji." }),
    () => ({ answer: "Yes.", sources: [{ url: "https://example.com/padder", version: "2.x" }] }),
  ]);
  const local = (await box.gaffer("lookup", "how do I pad once with padder?", "--json")).report;
  expect(local).toMatchObject({
    status: "DONE",
    package: { version: "2.3.1" },
    sources: [{ file: "index.d.ts", line: 2 }],
  });
  const web = (await box.gaffer("lookup", "emoji width", "--package", "padder", "--json")).report;
  expect([web.status, web.concerns[0].concern]).toEqual(["DONE_WITH_CONCERNS", expect.stringContaining("web search")]);
  const absent = await box.gaffer("lookup", "absent.thing");
  expect([absent.code, absent.stderr]).toEqual([2, expect.stringContaining("npm install")]);
  expect(box.calls().map(({ purpose }) => purpose)).toEqual(["lookup", "lookup", "lookup-web"]);
});

test.each([
  [{ answer: "From memory." }, /at least one/],
  [cite("export function pad(", "../../other/index.js"), /no file of/],
  [cite("pad"), /too short/],
  [{ ...cite("export function pad("), signature: "pad(text: string, fillChar: string)" }, /fillChar/],
])("the answer %j is refused", (answer, fault) =>
  expect(judgeLocal(answer, new Map([["index.d.ts", TYPES]]), "padder").faults[0]).toMatch(fault),
);

test.each([
  ["2.3.1", "3.0", false],
  ["0.4.2", "0.5", false],
  ["2.3.1", "latest", false],
  ["v0.4.2", "0.4.x", true],
])("with %s installed, a page on %s counts: %s", (installed, version, counts) =>
  expect("value" in judgeWeb({ answer: "Yes.", sources: [{ url: "https://example.com", version }] }, installed)).toBe(
    counts,
  ),
);

test("the agent is led to where a name is declared, and not to all that return it", () => {
  const source = [
    "public class Pad<T> {",
    ...Array(20).fill("public Pad<T> other() {"),
    "public Pad<T> width(int n) {",
  ];
  const found = leads(new Map([["Pad.java", source.join("\n")]]), ["Pad", "width"]);
  expect(found.map((lead) => lead.split(":")[1])).toEqual(["1", "22"]);
});

describe("the installed version is found", () => {
  const SITE = "app/.venv/lib/python3.12/site-packages";
  const JAR = "home/.m2/repository/org/acme/padder/2.0/padder-2.0";
  const pom = (id) => `home/.m2/repository/org/acme/${id}/1/${id}-1.pom`;
  const artifact = (tag, id, version, more = "") =>
    `<${tag}><groupId>org.acme</groupId><artifactId>${id}</artifactId><version>${version}</version>${more}</${tag}>`;
  const project = (xml) => `<?xml version="1.0"?><project xmlns="http://maven.apache.org/POM/4.0.0">${xml}</project>`;
  const needing = (xml) => `<dependencies>${xml}</dependencies>`;
  const managing = (xml) => project(`<dependencyManagement>${needing(xml)}</dependencyManagement>`);
  const crate = (name, version, rest) => `[[package]]\nname = "${name}"\nversion = "${version}"\n${rest}\n`;
  test.each([
    {
      question: "@acme/padder/sub pad()",
      files: {
        "app/web/package.json": '{"dependencies":{"@acme/padder":"2"}}',
        "app/node_modules/@acme/padder/package.json": '{"version":"1.0"}',
        "app/web/node_modules/@acme/padder/package.json": '{"version":"2.0"}',
        "app/node_modules/@types/acme__padder/package.json": "{}",
        "app/node_modules/@types/acme__padder/index.d.ts": "PAD",
      },
      file: "@types/acme__padder/index.d.ts",
    },
    {
      question: "padder.pad",
      files: {
        "app/.venv/pyvenv.cfg": "",
        [`${SITE}/PyPadder-2.0.dist-info/METADATA`]: "Name: PyPadder\nVersion: 2.0\n",
        [`${SITE}/PyPadder-2.0.dist-info/RECORD`]: "padder/__init__.py,,\n../../../bin/pad,,\n",
        [`${SITE}/padder/__init__.py`]: "PAD",
      },
      file: "padder/__init__.py",
    },
    {
      question: "padder.Pad",
      files: {
        "app/go.mod":
          "module app\nrequire (\n\texample.com/Acme/padder/v2 v1.0\n)\nreplace example.com/Acme/padder/v2 => example.com/Fork/padder/v2 v2.0\n",
        "home/mod/example.com/!fork/padder/v2@v2.0/pad.go": "PAD",
      },
      file: "pad.go",
    },
    {
      question: "text_padder::pad",
      files: {
        "app/Cargo.lock":
          crate("app", "0.1.0", 'dependencies = [\n "text-padder 2.0",\n]') +
          ["1.0", "2.0", "3.0"].map((version) => crate("text-padder", version, 'source = "registry"')).join(""),
        "home/.cargo/registry/src/index/text-padder-2.0/src/lib.rs": "PAD",
      },
      file: "src/lib.rs",
    },
    {
      question: "org.acme.Padder",
      files: {
        "app/pom.xml": project(
          "<properties><!-- <pad.version>1.0</pad.version> --><pad.version><![CDATA[2.0]]></pad.version></properties>" +
            // biome-ignore lint/suspicious/noTemplateCurlyInString: a Maven property
            needing(artifact("dependency", "padder", "${pad.version}")),
        ),
        [`${JAR.replaceAll("2.0", "1.0")}.jar`]: "",
        [`${JAR}.jar`]: "",
        [`${JAR}-sources.jar`]: zipSync({ "org/acme/Padder.java": strToU8("PAD") }),
      },
      file: "org/acme/Padder.java",
    },
    {
      question: "padder::pad, which a part declares",
      files: {
        "app/Cargo.lock":
          crate("app", "0.1.0", 'dependencies = [\n "padder",\n]') +
          crate("padder", "2.0", 'source = "registry"\ndependencies = [\n "padder_core",\n]') +
          crate("padder_core", "0.3", 'source = "registry"'),
        "home/.cargo/registry/src/index/padder-2.0/src/lib.rs": "pub use padder_core::*;",
        "home/.cargo/registry/src/index/padder_core-0.3/src/lib.rs": "PAD",
      },
      file: "padder_core/src/lib.rs",
    },
    {
      question: "padder.pad, which a scoped part declares",
      files: {
        "app/node_modules/padder/package.json": '{"version":"2.0","dependencies":{"@padder/core":"1"}}',
        "app/node_modules/@padder/core/package.json": "{}",
        "app/node_modules/@padder/core/index.d.ts": "PAD",
      },
      file: "@padder/core/index.d.ts",
    },
    {
      question: "padder: through a starter, at the version of the parent's BOM",
      files: {
        "app/pom.xml": project(artifact("parent", "base", "1") + needing(artifact("dependency", "starter", "1"))),
        [pom("base")]: managing(artifact("dependency", "bom", "1", "<scope>import</scope>")),
        [pom("bom")]: managing(artifact("dependency", "padder", "2.0")),
        [pom("starter")]: project(needing(artifact("dependency", "padder", "1.0"))),
        [`${JAR.replaceAll("2.0", "1.0")}.jar`]: "",
        [`${JAR}.jar`]: "",
        [`${JAR}-sources.jar`]: zipSync({ "Padder.java": strToU8("PAD") }),
      },
      file: "Padder.java",
    },
  ])("for $question", async ({ question, files, file }) => {
    const root = scratch();
    writeFiles(root, files);
    const home = join(root, "home");
    const env = { HOME: home, USERPROFILE: home, CARGO_HOME: "", GOMODCACHE: join(home, "mod"), PATH: "" };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    const libraries = await findLibraries(join(root, "app"), "", ["web/package.json"]);
    const [{ installed }] = librariesIn(libraries, question);
    expect([installed.version.replace("v", ""), installed.files().get(file)()]).toEqual(["2.0", "PAD"]);
  });
});
