// What a column's name suggests. Its values have the last word, in labels.ts.

export type NameClass = "automatic" | "id" | "plainId" | "date" | "entity" | "axis";

const ENDING: string = String.raw`(?:\s?[[(].*|_(?:[mun]?s|min|h|nm|um|k?ev|k?hz|cm-?1|names?|no))?$`;
const CLASSES: readonly [NameClass, RegExp][] = [
  [
    "automatic",
    /^(?:row[ ._]?(?:names?|num|number|no)|unnamed: 0(?:\.\d+)?|level_0|__index_level_\d+__|\.\.\.1|#)$/i,
  ],
  ["id", /[ ._-][iI][dD]$|[a-z](?:Id|ID)$/],
  ["plainId", /^(?:id|idx|index|key|row)$/i],
  ["date", /^(?:date|datetime|timestamp|.*[ ._-](?:date|dt))$/i],
  [
    "entity",
    new RegExp(
      `^(?:no\\.?|nr|name|label|sample|subject|patient|participant|obs|gene|symbol|taxon|country|probe|type|year|quarter|month|week|day|period|channel|band|pixel)${ENDING}`,
      "i",
    ),
  ],
  [
    "axis",
    new RegExp(
      `^(?:time|wavelength|wavenumber|wl|lambda|nm|energy|ev|frequency|freq|ppm|mz|m/z|raman[ _]?shift|2?theta)${ENDING}`,
      "i",
    ),
  ],
];

/** A name without its case or a comment mark, under which "#Time" and "time" are one. */
export function plainName(name: string): string {
  return name
    .replace(/^[#%]\s*(?=\S)/, "")
    .replace(/\s+/g, " ")
    .toLowerCase();
}

export function classOfName(name: string): NameClass | undefined {
  const bare = name.replace(/^#(?=\S)/, "");
  return CLASSES.find(([, pattern]) => pattern.test(bare))?.[0];
}

/** pandas' 0, 1, 2, R's V1, V2 and the like, which unrelated files share. */
export function isDefaultName(name: string): boolean {
  return /^(?:|\d+|(?:V|X|Var|col|column|unnamed:)[ _]?\d+|x)$/i.test(name);
}
