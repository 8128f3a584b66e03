import type { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import { fingerprint } from "../lib/run/cache.js";
import type { ServiceEvent } from "../lib/service/service.js";
import { clientSettings } from "./client-settings.js";
import { record } from "./telemetry.js";

/**
 * Events are counted when they are sent, so an error rings its alarm once, and not each time that the model
 * is checked.
 */
const METRICS: Record<ServiceEvent["type"], string> = {
  "Model Refitted": "ModelRefitted",
  "Model Promoted": "ModelPromoted",
  "Model Held": "ModelHeld",
  "Model Failed": "ModelError",
  "Job Ended": "JobEnded",
};

let client: EventBridgeClient | undefined;

/** Sends an event to the account's default bus. After a throw, the service sends it again. */
export async function announce(event: ServiceEvent): Promise<void> {
  const { EventBridgeClient, PutEventsCommand } = await import("@aws-sdk/client-eventbridge");
  client ??= new EventBridgeClient(clientSettings());
  const { type, ...fields } = event;
  const { NONNEG_STAGE: stage, NONNEG_BUCKET: bucket } = process.env;
  const entry = { Source: "nonneg", DetailType: type, Detail: JSON.stringify({ ...fields, stage, bucket }) };
  const { FailedEntryCount, Entries } = await client.send(new PutEventsCommand({ Entries: [entry] }));
  // EventBridge answers 200 also for an entry that it did not take.
  if (FailedEntryCount)
    throw Object.assign(new Error(), { name: "EventNotSent", code: Entries?.[0].ErrorCode });
  record(METRICS[type], {
    model: "model" in event ? fingerprint(event.model) : undefined,
    code: "code" in event ? event.code : undefined,
  });
}
