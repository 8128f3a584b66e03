export type Statistic = "sum" | "mean";

/** A column of numbers that rows are tested by. */
export interface Probe {
  name: string;
  /** The last decimal place in use, such as 0.01. */
  step: number;
  /** The usual size of a value, and its usual distance from the median. */
  size: number;
  spread: number;
  /** An axis or a count, whose middle value is its mean. */
  isOrdered: boolean;
}

/** Some rows, added up by probe. */
export interface Sums {
  rows: number;
  sums: number[];
  squares: number[];
}

export interface Candidate {
  values: number[];
  /** What its label calls it. */
  named?: Statistic;
  /** Whether it is at an end of the table, and tested against all other rows. */
  isEdge?: boolean;
  /** Probes that say nothing here, such as a column that doubles with each row. */
  idle?: readonly boolean[];
}

export interface Total {
  row: number;
  /** Absent for others, such as a standard deviation, that stand beside a sum or a mean. */
  statistic?: Statistic;
  isNamed: boolean;
  /** The rows that it covers, from the first up to the end, less other totals among them. */
  covers: [number, number];
}

export interface Tally extends Sums {
  file: string;
  probes: Probe[];
  /** The first and last rows, the largest between them, and a few that are called a mean. They are in the sums too. */
  suspects: (Candidate & { place: number })[];
}
