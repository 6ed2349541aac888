// Stands in for `import.meta` in the CommonJS bundles.
export const importMeta = {
  get url() {
    return require("node:url").pathToFileURL(__filename).href;
  },
};
