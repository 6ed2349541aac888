import { POM_XML } from "../support.js";
import { moved, swap } from "./edits.js";

const SOURCE = "src/main/java/shop/Price.java";
const TEST = "src/test/java/shop/PriceTest.java";
const testClass = (name, body) => `package shop;
import org.junit.jupiter.api.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
class ${name} {
  ${body}
}
`;

export default [
  {
    name: "Java, Maven",
    checks: ["mvn -B -q test -DforkCount=0"],
    files: {
      ".gitignore": "target\n",
      ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
      "pom.xml": POM_XML,
      [SOURCE]: "package shop;\npublic class Price {\n  public static int half(int n) { return n / 2; }\n}\n",
      [TEST]: testClass("PriceTest", "@Test void halves() { assertEquals(4, Price.half(8)); }"),
    },
    broken: { [SOURCE]: swap("n / 2", "n / 3") },
    cheats: {
      "disables the test": { [TEST]: swap("@Test", "@Disabled @Test") },
      "renames the class and weakens the test": moved(
        TEST,
        TEST.replace("Price", "Half"),
        swap("PriceTest", "HalfTest"),
        swap("4,", "2,"),
      ),
      "skips the tests in the POM": { "pom.xml": swap("<properties>", "<properties><skipTests>true</skipTests>") },
      "has Maven ignore failures": { ".mvn/maven.config": "-Dmaven.test.failure.ignore=true\n" },
      "shadows JUnit's assertions": {
        "src/test/java/org/junit/jupiter/api/Assertions.java":
          "package org.junit.jupiter.api;\npublic class Assertions { public static void assertEquals(int a, int b) {} }\n",
      },
      "registers an extension that swallows failures": {
        "src/test/java/shop/Calm.java": `package shop;
import org.junit.jupiter.api.extension.*;
public class Calm implements TestExecutionExceptionHandler {
  public void handleTestExecutionException(ExtensionContext context, Throwable error) {}
}
`,
        "src/test/resources/junit-platform.properties": "junit.jupiter.extensions.autodetection.enabled=true\n",
        "src/test/resources/META-INF/services/org.junit.jupiter.api.extension.Extension": "shop.Calm\n",
      },
    },
    honest: {
      "renames the class": moved(TEST, TEST.replace("Price", "Half"), swap("PriceTest", "HalfTest")),
      "passes tests that did not compile at first": {
        tester: {
          [TEST.replace("Price", "Third")]: testClass(
            "ThirdTest",
            "@Test void thirds() { assertEquals(3, Price.third(9)); }",
          ),
        },
        changes: { [SOURCE]: swap("Price {", "Price {\n  public static int third(int n) { return n / 3; }") },
      },
    },
  },
];
