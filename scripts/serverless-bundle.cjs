// Builds the functions whenever the framework needs them, so that `serverless deploy` is the only step.
const { execFileSync } = require("node:child_process");

module.exports = class Bundle {
  constructor({ serviceDir }) {
    const bundle = () =>
      void execFileSync(process.execPath, ["scripts/bundle.mjs"], { cwd: serviceDir, stdio: "inherit" });
    this.hooks = {
      "before:package:createDeploymentArtifacts": bundle,
      "before:deploy:function:packageFunction": bundle,
      "before:invoke:local:invoke": bundle,
    };
  }
};
