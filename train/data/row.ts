export interface Row {
  /** The line of the file where the row starts, from 1. */
  line: number;
  /** A short row has fewer cells than the table has columns. */
  cells: string[];
  /** A JSON Lines row as it was written. */
  json?: string;
}

/** Whether a row names the columns that the caller needs. */
export type HeaderTest = (cells: string[]) => boolean;

export interface Table {
  /** What messages call the file. */
  readonly name: string;
  readonly columns: string[];
  /** The row that `columns` came from. It is the first row of data if the file has no header. JSON Lines has none. */
  readonly header?: Row;
  /** The first rows after the header, for a look ahead. `rows` gives them again. */
  readonly sample: Row[];
  /** Every row after the header, blank ones included. */
  readonly rows: AsyncIterable<Row[]>;
  /** The text above the header, for writing the table out again. */
  readonly title: string;
  /** A row in the table's own form, with its line break. `cell` replaces that of `column`. */
  format(row: Row, column: number, cell?: string): string;
}

export const isFilled = (cell: string): boolean => cell.trim() !== '';

export const isBlank = (row: Row): boolean => !row.cells.some(isFilled);
