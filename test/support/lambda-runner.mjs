// node lambda-runner.mjs BUNDLE: answers each POSTed event as Lambda's Invoke does.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { handler } = await import(pathToFileURL(process.argv[2]));
const server = createServer(async (request, response) => {
  try {
    const context = { functionName: "test", awsRequestId: "1", getRemainingTimeInMillis: () => 29_000 };
    response.end(JSON.stringify((await handler(await json(request), context)) ?? null));
  } catch (error) {
    response.setHeader("x-amz-function-error", "Unhandled");
    response.end(JSON.stringify({ errorType: error.name, errorMessage: error.message, trace: error.stack }));
  }
}).listen(0, "127.0.0.1", () => process.send(server.address().port));
