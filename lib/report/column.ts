/** A column of a table, in the terminal or on a page. A place is an index into whatever the table lists. */
export interface Column {
  name: string;
  cell(this: void, place: number): string;
  /** Text goes to the left, and numbers to the right. */
  isText?: boolean;
  /** The number that `cell` rounds, to sort by. NaN where there is none. */
  value?(this: void, place: number): number;
  /** Where `cell` may shorten the text. */
  fullText?(this: void, place: number): string;
}

export interface Listing {
  caption: string;
  columns: Column[];
  places: number[];
}

export function numberColumn(
  name: string,
  valueOf: (place: number) => number | null,
  format: (value: number) => string,
): Column {
  const value = (place: number): number => valueOf(place) ?? NaN;
  return { name, value, cell: (place): string => format(value(place)) };
}
