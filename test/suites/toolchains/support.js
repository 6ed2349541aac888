// The smallest project of each toolchain, without sources. scripts/test-toolchains.sh puts the runners on PATH.
// Vitest projects use its globals, since a scratch project has no node_modules to import it from.

export const packageJson = (test, more = {}) => JSON.stringify({ name: "shop", scripts: { test }, ...more }, null, 2);

export const makefile = (recipe) => `.PHONY: test\ntest:\n\t${recipe}\n`;

export const GO_MOD = "module example.com/shop\n\ngo 1.19\n";

export const CARGO_TOML = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n';

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

/** With JUnit 5. */
export const POM_XML = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>shop</artifactId>
  <version>1.0</version>
  <properties>
    <maven.compiler.release>11</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.10.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      ${plugin("resources", "3.3.1")}
      ${plugin("compiler", "3.13.0")}
      ${plugin("surefire", "3.2.5")}
    </plugins>
  </build>
</project>
`;
