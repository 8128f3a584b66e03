export type InputCode =
  | "invalid-request"
  | "invalid-data"
  | "size-mismatch"
  | "invalid-file"
  | "pairing"
  | "unsupported"
  | "infeasible"
  | "limit-exceeded"
  | "time-limit"
  | "not-found"
  | "forbidden";

/** The caller's fault. The message says what is wrong, where, and what to do. */
export class InputError extends Error {
  override name: string = "InputError";

  constructor(
    readonly code: InputCode,
    message: string,
    /** The request field concerned, where there is one. */
    readonly field?: string,
  ) {
    super(message);
  }
}

export class LimitError extends InputError {
  override name: string = "LimitError";

  constructor(message: string) {
    super("limit-exceeded", message);
  }
}

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | null)?.message ?? String(error);
}

export function badFile(name: string, problem: string): InputError {
  return new InputError("invalid-file", `${name}: ${problem}`);
}
