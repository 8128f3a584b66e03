// The stack as `serverless package` builds it: its template, and its zips running on Node 24.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { folderWith } from "./helpers";
import { PROGRAMS, ROOT } from "./needs";

export const BUCKET = "nonneg-dev-123456789012-us-east-1";
export const MACHINE = "arn:aws:states:us-east-1:123456789012:stateMachine:nonneg-dev-batch";

export function packageStack(parameters) {
  const folder = folderWith();
  const flags = parameters.flatMap((parameter) => ["--param", parameter]);
  execFileSync("npx", ["serverless", "package", "--package", folder, ...flags], {
    cwd: ROOT,
    env: process.env,
    stdio: "pipe",
  });
  const raw = readFileSync(join(folder, "cloudformation-template-update-stack.json"), "utf8");
  const names = {
    "AWS::AccountId": "123456789012",
    "AWS::Region": "us-east-1",
    "AWS::Partition": "aws",
    Bucket: BUCKET,
    "Bucket.Arn": `arn:aws:s3:::${BUCKET}`,
    Batch: MACHINE,
  };
  const lookUp = (name) =>
    names[name] ??
    name.replace(/^(\w+)LambdaFunction\.Arn$/, "arn:aws:lambda:us-east-1:123456789012:function:$1");
  // What CloudFormation would make of its functions. A resource that has no name here keeps its logical one.
  const resolve = (_, value) => {
    if (value?.Ref) return lookUp(value.Ref);
    if (value?.["Fn::GetAtt"]) return lookUp(value["Fn::GetAtt"].join("."));
    return typeof value?.["Fn::Sub"] === "string"
      ? value["Fn::Sub"].replace(/\$\{(.*?)\}/g, (_match, name) => lookUp(name))
      : value;
  };
  return { folder, raw, resources: JSON.parse(raw, resolve).Resources };
}

export function isAllowed({ resources }, role, action, resource) {
  const fits = (pattern) =>
    new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`, "s").test(resource);
  const statements = resources[`${role}Role`].Properties.Policies.flatMap(
    ({ PolicyDocument }) => PolicyDocument.Statement,
  );
  return statements.some(({ Action, Resource }) => Action.includes(action) && [Resource].flat().some(fits));
}

/** `name` is as in the template: Api, Refit and so on. */
export async function startFunction({ folder, resources }, name, env) {
  const { Handler, Environment } = resources[`${name}LambdaFunction`].Properties;
  const code = folderWith(unzipSync(readFileSync(join(folder, `${name.toLowerCase()}.zip`))));
  const child = spawn(
    PROGRAMS.node24,
    [join(__dirname, "lambda-runner.mjs"), join(code, Handler.replace(/\.handler$/, ".mjs"))],
    {
      cwd: code,
      env: { ...process.env, ...Environment.Variables, ...env },
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    },
  );
  let logs = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (logs += text));
  const [port] = await Promise.race([once(child, "message"), once(child, "exit")]);
  if (child.exitCode !== null) throw new Error(logs);
  const invoke = (event) =>
    fetch(`http://127.0.0.1:${port}`, { method: "POST", body: JSON.stringify(event) });
  return { invoke, logs: () => logs, stop: () => child.kill() };
}

export async function apiEvent(method, rawPath, body?) {
  const request = new Request("http://api.invalid", {
    method,
    body: body instanceof FormData ? body : JSON.stringify(body),
  });
  return {
    version: "2.0",
    routeKey: `${method} ${rawPath}`,
    rawPath,
    rawQueryString: "",
    headers: { host: "api.invalid", ...Object.fromEntries(request.headers) },
    requestContext: { domainName: "api.invalid", http: { method, path: rawPath } },
    body: Buffer.from(await request.arrayBuffer()).toString("base64"),
    isBase64Encoded: true,
  };
}

export async function callApi(api, method, path, body?) {
  const response = await (await api.invoke(await apiEvent(method, path, body))).json();
  return {
    status: response.statusCode,
    body: JSON.parse(response.isBase64Encoded ? Buffer.from(response.body, "base64") : response.body),
  };
}
