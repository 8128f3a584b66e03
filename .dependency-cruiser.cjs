// A folder of lib/ may import only those before it.
const LAYERS = "base kernels linalg problem certify solve models tables report storage jobs http cli".split(
  " ",
);
const folders = (names) => `^lib/(${names.join("|")})/`;

module.exports = {
  forbidden: [
    ...LAYERS.map((layer, place) => ({
      name: `${layer}-imports-downwards`,
      severity: "error",
      from: { path: folders([layer]) },
      to: { path: `${folders(LAYERS.slice(place + 1))}|^handlers/` },
    })),
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    {
      name: "numerics-know-nothing-of-node",
      severity: "error",
      from: { path: folders(LAYERS.slice(0, LAYERS.indexOf("tables"))) },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "the-library-loads-no-file-or-aws-code",
      severity: "error",
      from: { path: "^lib/index\\.ts$" },
      to: { path: `${folders(LAYERS.slice(LAYERS.indexOf("tables")))}|aws|hono`, reachable: true },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
