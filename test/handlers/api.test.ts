import { handler } from "../../handlers/api";
import { EXAMPLE, expectClose } from "../support/helpers";
import { apiEvent } from "../support/stack";

beforeAll(() => jest.spyOn(process.stdout, "write").mockImplementation(() => true));
afterAll(() => jest.restoreAllMocks());

const post = async (body, remaining = 29_000) =>
  handler(await apiEvent("POST", "/v1/fit", body), { getRemainingTimeInMillis: () => remaining });

test("the first example through the handler", async () => {
  expect(JSON.parse((await post(EXAMPLE)).body).coef).toEqual([[1, 0]]);
  expectClose(JSON.parse((await post({ ...EXAMPLE, model: "ridge", alpha: 1 })).body).coef, [5 / 11, 5 / 11]);
});

test("a fit stops before the function's time is up", async () => {
  const { statusCode, body } = await post({ ...EXAMPLE, bootstrap: 100_000 }, 20);
  expect([statusCode, JSON.parse(body).status]).toEqual([200, "time-limit"]);
});

test("a result over Lambda's limit is refused with the way through", async () => {
  const { statusCode, body } = await post({
    X: [[3]],
    y: [Array.from({ length: 70_000 }, (_, t) => t + 0.1)],
    model: "ridge",
  });
  expect([statusCode, JSON.parse(body).detail]).toEqual([413, expect.stringMatching(/output.*\/v1\/jobs/)]);
});
