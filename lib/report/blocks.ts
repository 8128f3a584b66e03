// What a section of a report holds. It is plain data, so a worker can send it to the page that shows it.

/** The label of one mark, in the SVG's own coordinates: a point, or a rectangle from its top left corner. */
export interface Tip {
  x: number;
  y: number;
  width?: number;
  height?: number;
  label: string;
}

export interface FigureBlock {
  kind: "figure";
  /** Users' text is escaped in it. All other text of a block is plain, and must be escaped when shown. */
  svg: string;
  title: string;
  width: number;
  height: number;
  tips: Tip[];
}

export interface TableBlock {
  kind: "table";
  caption?: string;
  columns: { name: string; isText?: boolean }[];
  rows: string[][];
}

export interface NoteBlock {
  kind: "note";
  text: string;
}

export type Block = FigureBlock | TableBlock | NoteBlock;
