// What later rows showed that the leading ones did not. The Plan holds it for the next reading.
import { InputError } from "../base/errors.js";

export interface SourceFindings {
  /** For a first row that could have been either. */
  header?: boolean;
}

export interface Findings {
  X?: SourceFindings;
  y?: SourceFindings;
  /** The tables cannot be streamed. */
  holdsTables?: boolean;
  /** Blank rows hold places in a pairing by position. */
  keepsBlanks?: boolean;
  /** The table cannot be read in shards. */
  isUndivided?: boolean;
}

/** Asks for the input to be read again, with these findings. It stands as an error where they are not new. */
export class Revision extends InputError {
  constructor(
    readonly findings: Findings,
    { code, message, field }: Pick<InputError, "code" | "message" | "field">,
  ) {
    super(code, message, field);
  }
}

export function withFindings(known: Findings, added: Findings): Findings {
  return { ...known, ...added, X: { ...added.X, ...known.X }, y: { ...added.y, ...known.y } };
}
