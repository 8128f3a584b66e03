// Logs and metrics. Neither may hold a name, key or value of a user's.
import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics } from "@aws-lambda-powertools/metrics";

/** The stack's name, so that each stage has metrics of its own. */
const serviceName = process.env.POWERTOOLS_SERVICE_NAME ?? "nonneg";

export const logger: Logger = new Logger({ serviceName });
const metrics: Metrics = new Metrics({ namespace: "nonneg", serviceName });

/**
 * An error for the invoker. Lambda logs it, so its message must hold nothing of the user's. Step Functions
 * catches it by its name.
 */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(`${code}: ${message}`);
    this.name = code;
  }
}

/** Logs an event and counts it. */
export function record(event: string, facts: Record<string, unknown> = {}, count: number = 1): void {
  logger.info(event, facts);
  metrics.addMetric(event, "Count", count);
  metrics.publishStoredMetrics();
}

/** The error without its message, which may quote a key or a cell. */
export function redact(error: Error): Error {
  const { code, $metadata } = error as {
    code?: string;
    $metadata?: { httpStatusCode?: number; requestId?: string };
  };
  const message = [error.name, code, $metadata?.httpStatusCode, $metadata?.requestId]
    .filter(Boolean)
    .join(" ");
  const frames = (error.stack ?? "")
    .replace(error.message, "")
    .split("\n")
    .filter((line) => /^\s+at /.test(line));
  return Object.assign(new Error(message), { name: error.name, stack: [message, ...frames].join("\n") });
}
