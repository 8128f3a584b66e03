export default {
  roots: ["<rootDir>/test"],
  testMatch: ["**/*.test.ts"],
  // Compiled to CommonJS, with the dependencies that ship only as ES modules, so Jest needs no flag.
  transform: { "\\.(ts|m?js)$": ["ts-jest", { tsconfig: "test/tsconfig.json", diagnostics: false }] },
  transformIgnorePatterns: ["/node_modules/(?!d3-|internmap|hyparquet|hysnappy)", "/dist/"],
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": ["$1.js", "$1"] },
  setupFiles: ["<rootDir>/test/support/environment.ts"],
  // Looking a global up through Jest's sandbox is slow enough to matter in numerical loops.
  sandboxInjectedGlobals: ["Math", "Number"],
  testTimeout: 120_000,
  reporters: ["default", "<rootDir>/test/support/skips-reporter.mjs"],
};
