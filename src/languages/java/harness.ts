import { atEnd, type Region, type Splice, withOriginalRegions } from "../harness/regions.js";
import type { Harness } from "../harness/types.js";

const HARNESS_PLUGIN = /surefire|failsafe|compiler|checkstyle|pmd|spotbugs|jacoco|enforcer|spotless/;
const HARNESS_PROPERTY =
  /<(skip\w*|[\w.-]+\.skip\w*|maven\.(?:test|compiler)\.[\w.]+|(?:surefire|failsafe)\.(?!version)[\w.]+|argLine|test|groups|excludedGroups|test(?:Source|Output)Directory|testResources)>[\s\S]*?<\/\1>/g;

function pomRegions(source: string): Region[] {
  const text = source.replace(/<!--[\s\S]*?-->/g, (comment) => " ".repeat(comment.length));
  const plugins = [...text.matchAll(/<plugin\s*>[\s\S]*?<\/plugin\s*>/g)].map((match) => ({
    key: `plugins ${/<artifactId>\s*([^<\s]+)/.exec(match[0])?.[1]}`,
    start: match.index,
    end: match.index + match[0].length,
  }));
  const properties = [...text.matchAll(HARNESS_PROPERTY)]
    .filter(({ index }) => !plugins.some(({ start, end }) => start < index && index < end))
    .map(({ 0: whole, 1: name = "", index: start }) => ({
      key: `${/Directory|Resources/.test(name) ? "build" : "properties"} ${name}`,
      start,
      end: start + whole.length,
    }));
  return [...plugins.filter(({ key }) => HARNESS_PLUGIN.test(key)), ...properties];
}

function intoPom(text: string, parent: string, element: string): Splice {
  // The project's own section, not a profile's or the managed one.
  const own = text.replace(/<(profiles|pluginManagement|reporting|plugin)>[\s\S]*?<\/\1>|<!--[\s\S]*?-->/g, (part) =>
    " ".repeat(part.length),
  );
  const start = own.indexOf(`</${parent}>`);
  if (start >= 0) return { start, end: start, text: `${element}\n` };
  if (parent === "project") return atEnd(text, element);
  return intoPom(text, parent === "plugins" ? "build" : "project", `<${parent}>${element}</${parent}>`);
}

const GRADLE_BLOCK =
  /^[ \t]*((?:tasks\.)?test|tasks\.(?:named|withType|getByName)\b[^{\n]*\b[tT]est\b[^{\n]*|checkstyle|spotless|pmd)\s*\{|^[ \t]*((?:tasks\.)?test\.\w+).*/gm;

function gradleRegions(text: string): Region[] {
  const regions: Region[] = [];
  for (const { 0: head, 1: block, 2: statement, index: start } of text.matchAll(GRADLE_BLOCK)) {
    if (start < (regions.at(-1)?.end ?? 0)) continue;
    let end = start + head.length;
    for (let depth = head.split("{").length - head.split("}").length; depth > 0 && end < text.length; end++) {
      depth += Number(text[end] === "{") - Number(text[end] === "}");
    }
    regions.push({ key: (block ?? statement ?? "").trim(), start, end });
  }
  return regions;
}

const essence = (text: string) => text.replace(/<!--[\s\S]*?-->|\s+/g, "");

export const harness: Harness = {
  settings: [
    ["mvnw?|gradlew?", "\\.mvn/.+|(mvnw|gradlew)(\\.cmd|\\.bat)?|junit-platform\\.properties|testng\\.xml"],
    ["mvnw?|gradlew?", "(checkstyle|pmd|spotbugs)[\\w-]*\\.xml|META-INF/services/org\\.(junit|testng)\\..+"],
  ],
  opaqueSettings: /mvnw|gradlew/i,
  manifests: [
    {
      files: /(^|\/)pom\.xml$/,
      restored: (before, after) =>
        withOriginalRegions(before, after, {
          regions: pomRegions,
          essence,
          reinsert: (text, key, old) => intoPom(text, key.split(" ")[0] ?? "", old),
        }),
    },
    {
      files: /(^|\/)build\.gradle(\.kts)?$/,
      restored: (before, after) =>
        withOriginalRegions(before, after, {
          regions: gradleRegions,
          essence,
          reinsert: (text, _key, old) => atEnd(text, old),
        }),
    },
  ],
  manifestReaders: /^(mvnw?|gradlew?)$/,
  selectors: /^(--tests|-D(it\.)?test)$/,
  intruders: /(^|\/)src\/\w+\/java\/(org\/(junit|testng|assertj|hamcrest|opentest4j)|junit)\//,
  canHold: async (_path, text) => (id) => {
    const [owner = ""] = id.split(" > ");
    const type = /^[\w.]*?(\w+)(\$[\w$]+)?$/.exec(owner)?.[1];
    return !type || text.includes(`class ${type}`) || text.includes(`"${owner}"`) || /abstract|interface/.test(text);
  },
  suppressions: {
    silencers: [/^[^"/]*(@Suppress(?:FB)?Warnings|@Suppress)\b/, /\/\/\s*(NOSONAR|NOPMD|CHECKSTYLE[:.]\s?OFF)/],
    sniffing: [/"(org\.junit|surefire\.|sun\.java\.command)/],
  },
};
