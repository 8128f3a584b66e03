// One self-contained page, with no script.
import type { FitResult, PathResult } from "../models/result-schema.js";
import type { Block } from "./blocks.js";
import { describeModel } from "./choices.js";
import { type Detail, chooseEntries } from "./details.js";
import { describeSize, describeSkipped, entryAt, entryKey, entryName, otherNotes } from "./entries.js";
import { shorten } from "./format.js";
import { Markup, markup } from "./markup.js";
import { describeReading } from "./reading.js";
import type { RevisionChart } from "./revision-figures.js";
import {
  entryBlocks,
  entryScores,
  entryTable,
  overviewBlocks,
  pathBlocks,
  revisionBlocks,
} from "./sections.js";

// A figure is also a file of its own, with fixed colours, so the dark scheme inverts its lightness.
// Those whose colours carry a meaning stay as they are.
const STYLE: Markup = new Markup(`
body{font:15px/1.45 Helvetica,Arial,sans-serif;color:#222;background:#fff;max-width:980px;margin:24px auto;padding:0 16px;overflow-wrap:anywhere}
h1{font-size:24px;margin-bottom:4px}h2{font-size:18px;margin-top:32px;border-top:1px solid #8885;padding-top:16px}
svg{max-width:100%;height:auto;vertical-align:top;margin:8px 8px 8px 0}small{opacity:.7;font-weight:normal}
.wide{overflow-x:auto}.wide svg{margin-right:0}.hint{display:none}.skipped{border-left:3px solid #cc3311;padding-left:10px}
@media screen and (max-width:700px){.wide svg{max-width:none;zoom:.75}.hint{display:block}}
table{border-collapse:collapse;font-size:14px;margin:8px 0;white-space:nowrap}th,td{padding:3px 10px;text-align:right;border-bottom:1px solid #8883}
.text{text-align:left}.text:last-child{white-space:normal;min-width:24em}tr>:first-child{padding-left:0}.optimal{color:#117733}strong{color:#cc3311}
@media screen and (prefers-color-scheme:dark){:root{color-scheme:dark}body{color:#ddd;background:#1a1a1a}
svg{filter:invert(.9) hue-rotate(180deg)}svg:has(image,.true-colour){filter:none}.optimal{color:#5c7}strong{color:#f75}}`);

/** On a narrow screen it scrolls sideways, since shrinking it would leave its text unreadable. */
function wide(content: Markup | false | undefined): Markup | false {
  return !!content && markup`<div class="wide">${content}</div>`;
}

function page(title: string, result: FitResult | PathResult, body: Markup): string {
  const { status } = result;
  const notes = otherNotes(result);
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style></head><body><h1>${title}</h1>
<p>${describeSize(result)}. Status: <strong class="${status}">${status}</strong>.</p>
${result.reading && markup`<p>${describeReading(result.reading)}</p>`}
${notes.length > 0 && markup`<ul>${notes.map((note) => markup`<li>${note}</li>`)}</ul>`}${describeSkipped(result).map((line) => markup`<p class="skipped">${line}</p>`)}
<p class="hint"><small>Wide figures and tables scroll sideways.</small></p>
${body}</body></html>
`.text;
}

function show(block: Block): Markup | false {
  if (block.kind === "note") return markup`<p><small>${block.text}</small></p>`;
  if (block.kind === "figure") return block.width > 470 ? wide(new Markup(block.svg)) : new Markup(block.svg);
  const { caption, columns, rows } = block;
  const row = (tag: "th" | "td", cells: string[]): Markup =>
    markup`<tr>${cells.map((cell, k) => markup`<${tag}${columns[k].isText && markup` class="text"`}>${cell}</${tag}>`)}</tr>`;
  return markup`<p>${caption}</p>${wide(
    markup`<table>${row(
      "th",
      columns.map(({ name }) => name),
    )}${rows.map((cells) => row("td", cells))}</table>`,
  )}`;
}

function entrySection(result: FitResult, t: number, reason?: string, detail?: Detail): Markup {
  return markup`<h2>${shorten(entryName(entryAt(result, t)), 100)} <small>${reason && `${reason}, `}${entryScores(result, t)}</small></h2>
${entryBlocks(result, t, detail).map(show)}`;
}

/** Details may come from a shard, whose entries have other places. */
function placeOf(result: FitResult, detail: Detail): number {
  const key = entryKey(detail);
  return result.targets.findIndex(
    (target, t) => target === detail.target && entryKey(entryAt(result, t)) === key,
  );
}

export function fitPage(result: FitResult, details: readonly Detail[], revisions?: RevisionChart): string {
  const sections =
    details.length > 0
      ? details.map((detail) => entrySection(result, placeOf(result, detail), detail.reason, detail))
      : chooseEntries(result).map(({ t, reason }) => entrySection(result, t, reason));
  const history = revisions ? revisionBlocks(result, revisions) : [];
  return page(
    `Nonnegative fit: ${describeModel(result)}`,
    result,
    markup`${[...overviewBlocks(result), entryTable(result)].map(show)}${history.length > 0 && markup`<h2>Revisions</h2>${history.map(show)}`}${sections}`,
  );
}

export function pathPage(path: PathResult): string {
  return page(`Nonnegative path: ${path.model}`, path, markup`${pathBlocks(path).map(show)}`);
}
