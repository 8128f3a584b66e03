// The HTTP API, the same on Lambda and on loopback.
import { Hono } from "hono";
import { LimitError } from "../base/errors.js";
import { formatCount } from "../base/limits.js";
import { type Document, encode, toJson } from "../formats/output.js";
import { type Context, bytesOf } from "../run/context.js";
import { acceptRequest, runFit, runPath } from "../run/fit.js";
import { acceptPrediction, runPrediction } from "../run/predict.js";
import { jobState, submitJob } from "../service/jobs.js";
import type { StartRun } from "../service/service.js";
import { type Space, readableFiles, writableKey } from "../service/space.js";
import { inputsOf } from "../sources/load.js";
import type { InputFile } from "../storage/input.js";
import { readBody, readJsonBody } from "./body.js";
import { problem, problemOf } from "./problem.js";
import { uploadKey } from "./uploads.js";

/** What differs between Lambda and a local server. */
export interface Host {
  space: Space;
  /** For one request. */
  context(): Context;
  /** More input than this cannot be read in time. */
  mostInputBytes: number;
  mostResponseBytes: number;
  startRun: StartRun;
  /** An address at which a client can PUT or GET one key. */
  link(method: "PUT" | "GET", key: string): Promise<string>;
  onFault(error: Error): void;
}

/** Prediction may also read a model's stored result. */
const STORED_RESULT: RegExp = /^results\/.*\.json$/s;

const ROUTES: string =
  "POST /v1/fit, /v1/path, /v1/predict, /v1/uploads and /v1/jobs, and GET /v1/jobs/{id}, /openapi.json and /health";

export function createApp(host: Host): Hono {
  const { space } = host;
  const app = new Hono();

  const answer = async (
    inputs: InputFile[],
    output: string | undefined,
    work: () => Promise<Document>,
  ): Promise<Response> => {
    if (bytesOf(inputs) > host.mostInputBytes) {
      throw new LimitError(
        `The files hold ${formatCount(bytesOf(inputs))} bytes, too many to read within one request. Send it to POST /v1/jobs.`,
      );
    }
    if (output !== undefined) await writableKey(space, output);
    const document = await work();
    if (output === undefined) return respond(document, host.mostResponseBytes);
    // Asked again, since a model of that name may have come meanwhile.
    const key = await writableKey(space, output);
    await space.store.put(key, encode(document, key));
    return Response.json({
      version: 1,
      output,
      ...("status" in document && {
        model: document.model,
        status: document.status,
        rows: document.rows,
        notes: document.notes,
      }),
    });
  };

  for (const isPath of [false, true]) {
    app.post(isPath ? "/v1/path" : "/v1/fit", async ({ req }) => {
      const context = host.context();
      const body = await readBody(req.raw);
      const request = await acceptRequest(body.document, body.over(readableFiles(space)), isPath);
      return answer(inputsOf(request), request.options.output, async () =>
        isPath ? runPath(request, context) : (await runFit(request, context)).result,
      );
    });
  }

  app.post("/v1/predict", async ({ req }) => {
    const { deadline } = host.context();
    const body = await readBody(req.raw);
    const job = await acceptPrediction(
      body.document,
      body.over(readableFiles(space)),
      body.over(readableFiles(space, "", STORED_RESULT)),
    );
    return answer(job.inputs, job.options.output, () => runPrediction(job, deadline));
  });

  app.post("/v1/uploads", async ({ req }) => {
    const path = uploadKey(await readJsonBody(req.raw));
    return Response.json({ path, url: await host.link("PUT", path) });
  });

  app.post("/v1/jobs", async ({ req }) => {
    const id = await submitJob(space, await readJsonBody(req.raw), host.startRun);
    const location = `/v1/jobs/${id}`;
    return Response.json({ id, state: "running", location }, { status: 202, headers: { location } });
  });

  app.get("/v1/jobs/:id", async ({ req }) => {
    const id = req.param("id");
    const state = await jobState(space.store, id);
    return Response.json({
      id,
      ...state,
      ...(state.state === "done" && { download: await host.link("GET", state.output) }),
    });
  });

  app.get("/health", () => Response.json({ status: "ok" }));
  app.get("/openapi.json", async () => Response.json((await import("./openapi.js")).openApiDocument()));

  app.notFound(({ req }) => {
    const allow = app.routes.find(({ path }) => path === req.path)?.method;
    const response = allow
      ? problem(405, "method-not-allowed", `Use ${allow} here.`)
      : problem(404, "no-route", `There is no such route. There are ${ROUTES}.`);
    if (allow) response.headers.set("allow", allow);
    return response;
  });
  app.onError((error) => {
    const known = problemOf(error);
    if (!known) host.onFault(error);
    return known ?? problem(500, "internal", "The service failed. Try again; if it persists, see its logs.");
  });
  return app;
}

function respond(document: Document, mostBytes: number): Response {
  const body = toJson(document);
  // Lambda's limit counts the body once more quoted, which small bodies cannot reach.
  if (6 * body.length > mostBytes && Buffer.byteLength(JSON.stringify(body)) > mostBytes) {
    throw new LimitError(
      "The result is too large for a response. Set `output` to a key under results/, or use POST /v1/jobs.",
    );
  }
  return new Response(body, { headers: { "content-type": "application/json" } });
}
