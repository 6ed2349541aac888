import { defineConfig } from "vitest/config";

const markdownAsText = {
  name: "markdown-as-text",
  transform: (text, id) => (id.endsWith(".md") ? `export default ${JSON.stringify(text)};` : null),
};

// These need more than Node and git, so each has a command of its own that installs what it needs.
const SUITES = ["agents", "toolchains", "browser", "temporal", "package"];

const project = (name, include, exclude = []) => ({
  plugins: [markdownAsText],
  test: { name, include, exclude: ["**/fixtures/**", ...exclude], testTimeout: 180_000, hookTimeout: 180_000 },
});

export default defineConfig({
  test: {
    maxWorkers: 3,
    globalSetup: "test/support/bundle.js",
    projects: [
      project("main", ["test/**/*.test.js"], ["test/suites/**"]),
      ...SUITES.map((name) => project(name, [`test/suites/${name}/**/*.test.js`])),
    ],
  },
});
