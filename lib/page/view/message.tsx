// Messages are written for every entry point. Here the options that they name become links to their controls.
import type { JSX } from "preact";
import { FIELDS } from "../../request/fields.js";
import type { Side } from "../form/setup.js";
import { useForm } from "../state/form.js";
import { PROBLEM_ID, controlId, reveal } from "./reveal.js";

/** As in "Set `pair` (--pair)". */
const NAMED_OPTION: RegExp = /(`\w+`(?: \(--[^)]*\))?)/;

export function Message({ text, side = "X" }: { text: string; side?: Side }): JSX.Element {
  const pieces = text.split(NAMED_OPTION).map((piece, k) => {
    const named = k % 2 === 1 ? piece.split("`")[1] : undefined;
    const field = FIELDS.find(
      ({ name, source = side, option }) => name === named && source === side && option.topic !== "request",
    );
    if (!field) return piece;
    return (
      <button type="button" class="link" onClick={() => reveal(controlId(field.flag))}>
        {field.option.label}
      </button>
    );
  });
  return <>{pieces}</>;
}

export function Notes({ notes }: { notes: readonly string[] }): JSX.Element {
  return (
    <ul class="notes">
      {notes.map((note) => (
        <li>
          <Message text={note} />
        </li>
      ))}
    </ul>
  );
}

/** The form's one problem. Each place on the page says whether it belongs there. */
export function ProblemHere({ isHere }: { isHere: boolean }): JSX.Element | null {
  const { problem } = useForm();
  if (!problem || !isHere) return null;
  return (
    <p class="problem" role="alert" id={PROBLEM_ID} tabIndex={-1}>
      <Message text={problem.message} side={problem.side} />
    </p>
  );
}
