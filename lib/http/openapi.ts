import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { predictSchema } from "../models/predict.js";
import { optionsSchema } from "../request/schema.js";
import { sourceSchema } from "../request/source-schema.js";
import { STATUSES } from "../solve/types.js";
import { uploadSchema } from "./uploads.js";

const numbers = z.array(z.number());
const names = z.array(z.string());
const cells = z.array(z.number().nullable());
const shape = { rows: z.int(), columns: z.int() };

const data = z
  .union([
    z.array(cells),
    cells,
    z.object({ ...shape, data: cells }),
    z.object({ ...shape, columnStarts: numbers, rowIndexes: numbers, values: numbers }),
    z.array(z.record(z.string(), z.unknown())),
    z.string(),
    names,
    sourceSchema,
  ])
  .meta({
    id: "Data",
    description: "Rows, a vector, a dense or sparse matrix, records, or files in the bucket.",
  });

const request = optionsSchema
  .extend({
    X: data,
    y: data.optional(),
    sampleWeight: z.union([z.number(), numbers, z.string()]).optional(),
  })
  .meta({ id: "Request" });

const common = {
  version: z.literal(1),
  model: z.string(),
  status: z.enum(STATUSES),
  rows: z.int(),
  features: names,
  targets: names,
  notes: names,
};
const result = z
  .looseObject({
    ...common,
    coef: z.array(numbers),
    intercept: numbers,
    alpha: z.array(z.union([z.number(), numbers])),
    objective: numbers,
    residualNorm: numbers,
    r2: numbers,
    cosine: numbers,
    share: z.array(numbers),
    kktResidual: numbers,
    unique: z.array(z.boolean().nullable()),
  })
  .meta({ id: "Result" });
const path = z
  .looseObject({ ...common, alphas: numbers, coef: z.array(z.array(numbers)) })
  .meta({ id: "Path" });
const prediction = z.object({
  version: z.literal(1),
  targets: names,
  prediction: z.array(numbers),
  labels: names.optional(),
});
const receipt = z
  .looseObject({ version: z.literal(1), output: z.string() })
  .meta({ id: "Receipt", description: "The answer when `output` is set." });
const job = z
  .looseObject({
    id: z.string(),
    state: z.enum(["running", "done", "failed"]),
    download: z.string().optional(),
  })
  .meta({ id: "Job" });
const problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string(),
    detail: z.string(),
    field: z.string().optional(),
  })
  .meta({ id: "Problem" });

const file = z.string().meta({ format: "binary" });
const form = z.looseObject({
  X: file,
  y: file.optional(),
  request: z.string().optional().describe("The other fields, as JSON."),
});

function route(
  method: "get" | "post",
  address: string,
  summary: string,
  answer: z.ZodType,
  body?: z.ZodType,
  status: number = 200,
): RouteConfig {
  const takesForm = /fit|path|predict/.test(address);
  return {
    method,
    path: address,
    summary,
    request: {
      params: address.includes("{id}") ? z.object({ id: z.string() }) : undefined,
      body: body && {
        required: true,
        content: {
          "application/json": { schema: body },
          ...(takesForm && { "multipart/form-data": { schema: form } }),
        },
      },
    },
    responses: {
      [status]: { description: "Success", content: { "application/json": { schema: answer } } },
      default: { description: "An error", content: { "application/problem+json": { schema: problem } } },
    },
  };
}

export function openApiDocument(): object {
  const app = new OpenAPIHono();
  const routes = [
    route("post", "/v1/fit", "Fit a model", z.union([result, receipt]), request),
    route("post", "/v1/path", "Fit a model at many alphas", z.union([path, receipt]), request),
    route(
      "post",
      "/v1/predict",
      "Predict from a result",
      z.union([prediction, receipt]),
      predictSchema.extend({ result: z.union([result, z.string()]), X: data }),
    ),
    route(
      "post",
      "/v1/uploads",
      "Get an address to PUT a file to",
      z.object({ path: z.string(), url: z.string() }),
      uploadSchema,
    ),
    route("post", "/v1/jobs", "Start a fit in the background", job, request, 202),
    route("get", "/v1/jobs/{id}", "See how a job stands", job),
    route("get", "/health", "See that the service answers", z.object({ status: z.literal("ok") })),
  ];
  for (const config of routes) app.openAPIRegistry.registerPath(config);
  app.openAPIRegistry.registerComponent("securitySchemes", "sigv4", {
    type: "apiKey",
    in: "header",
    name: "Authorization",
    description: "AWS Signature Version 4, for execute-api.",
  });
  return app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "nonneg", version: "1" },
    security: [{ sigv4: [] }],
  });
}
