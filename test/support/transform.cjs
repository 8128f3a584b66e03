// Compiles tests, sources and ES-only dependencies to CommonJS, so that Jest needs no flag.
const { transformSync } = require("esbuild");

module.exports.process = (source, sourcefile) =>
  transformSync(source, {
    sourcefile,
    loader: sourcefile.endsWith(".ts") ? "ts" : "js",
    format: "cjs",
    target: "node20",
    sourcemap: "inline",
    supported: { "dynamic-import": false },
    tsconfigRaw: { compilerOptions: { useDefineForClassFields: false } },
  });
