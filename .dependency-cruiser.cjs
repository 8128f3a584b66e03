// A folder of lib/ may import only those before it.
const LAYERS = `base kernels linalg request problem certify solve tables dataset models
  storage formats sources report run library service http local-server client cli page`.split(/\s+/);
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
      from: { path: folders(LAYERS.slice(0, LAYERS.indexOf("storage"))) },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "the-library-loads-no-file-or-aws-code",
      severity: "error",
      from: { path: "^lib/index\\.ts$" },
      to: { path: `${folders(LAYERS.slice(LAYERS.indexOf("storage")))}|aws|hono`, reachable: true },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
