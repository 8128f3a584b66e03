/** For the AWS clients that make only small calls. Without timeouts, a stalled call would use up the function's time. */
export function clientSettings(): { requestHandler: { connectionTimeout: number; socketTimeout: number } } {
  return { requestHandler: { connectionTimeout: 5000, socketTimeout: 5000 } };
}
