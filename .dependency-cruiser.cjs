// Lowest first. A layer may import only itself and those before it.
const LAYERS = ["core/", "ports/", "engine/", "stages/", "specialists/", "app/", "(cli/|mcp/|web/|index\\.ts)"];

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    {
      name: "core-is-pure",
      severity: "error",
      from: { path: "^src/core/" },
      to: { pathNot: ["^src/core/", "node_modules/(zod|picomatch)/"] },
    },
    {
      name: "one-place-starts-processes",
      severity: "error",
      from: { pathNot: "^src/ports/process/" },
      to: { path: ["^(node:)?child_process$", "node_modules/cross-spawn/"] },
    },
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `${layer.slice(0, -1)}-imports-no-higher-layer`,
      severity: "error",
      from: { path: `^src/${layer}` },
      to: { path: LAYERS.slice(index + 1).map((higher) => `^src/${higher}`) },
    })),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
