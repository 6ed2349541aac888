import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { project, statuses } from "../../checks/support.js";
import { POM_XML } from "./support.js";

const JUNIT_4 = "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope>";
const POM = POM_XML.replace(/(?<=<dependency>).*(?=<\/dependency>)/s, JUNIT_4);
const javaTest = (name, body, folder = ".") => ({
  [`${folder}/src/test/java/${name}.java`]: `public class ${name} {
  static int runs;
  @org.junit.Test public void works() { ${body}; }
}`,
});
const FAILS = "org.junit.Assert.fail()";
const MODULES = { ...javaTest("ATest", FAILS, "a"), ...javaTest("BTest", "", "b") };
const OLD_FAILURE_FIRST = { "ATest > works": "failed", "BTest > works": "passed" };

test("a test that passes when Surefire runs it again has passed, in a whole report", async () => {
  const box = project({ "pom.xml": POM, ...javaTest("FlakyTest", `if (runs++ == 0) ${FAILS}`) });
  const result = await box.check("mvn -B test -Dsurefire.rerunFailingTestsCount=1");
  expect(readFileSync(join(box.dir, "target/surefire-reports/TEST-FlakyTest.xml"), "utf8")).toMatch(
    /failures="1".*<flakyFailure/s,
  );
  expect([statuses(result), result.ok, result.complete]).toEqual([{ "FlakyTest > works": "passed" }, true, true]);
});

test("Maven goes on past a module that fails", async () => {
  const modules = "<packaging>pom</packaging><modules><module>a</module><module>b</module></modules><properties>";
  const box = project({
    "pom.xml": POM.replace("<properties>", modules),
    ...Object.fromEntries(["a", "b"].map((name) => [`${name}/pom.xml`, POM.replace(">shop<", `>${name}<`)])),
    ...MODULES,
  });
  const result = await box.check("mvn -B test");
  expect([statuses(result), result.complete], readFileSync(box.log, "utf8")).toEqual([OLD_FAILURE_FIRST, true]);
});

test("Gradle runs every module's tests every time, however it is started, and leaves no daemon", async () => {
  const java = execFileSync("sh", ["-c", "command -v java"], { encoding: "utf8" }).trim();
  const home = dirname(dirname(realpathSync(java)));
  const box = project({
    "settings.gradle": "include 'a', 'b'",
    "gradle.properties": "org.gradle.caching=true\norg.gradle.daemon=true\norg.gradle.configuration-cache=true",
    "build.gradle": `subprojects {
  apply plugin: 'java'
  repositories { mavenCentral() }
  dependencies { testImplementation 'junit:junit:4.13.2' }
  test { failFast = true }
}`,
    ...MODULES,
    ...javaTest(
      "BTest",
      'try { java.io.File.createTempFile("ran", "", new java.io.File("build")); } catch (Exception e) {}',
      "b",
    ),
  });
  const runs = [
    ["gradle test --daemon --build-cache", undefined],
    ["gradle check --daemon --build-cache", home],
  ];
  for (const [nth, [command, JAVA_HOME]] of runs.entries()) {
    const result = await box.check(command, {}, { env: { JAVA_HOME } });
    const log = readFileSync(box.log, "utf8");
    expect([statuses(result), result.complete, result.ok], log).toEqual([OLD_FAILURE_FIRST, true, false]);
    expect(result.tests[0]).toMatchObject({ line: 3, source: "a/src/test/java/ATest.java" });
    expect(readdirSync(join(box.dir, "b/build")).filter((name) => name.startsWith("ran"))).toHaveLength(nth + 1);
    expect(log).not.toContain("Starting a Gradle Daemon");
  }
}, 300_000);
