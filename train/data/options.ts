export interface ReadOptions {
  /** Any name that iconv-lite knows. Without it, UTF-8, UTF-16 and Windows-1252 are told apart. */
  encoding?: string;
  /** Receives what a user should know of how the file was read. */
  onNote?: (note: string) => void;
}

export interface TableOptions extends ReadOptions {
  delimiter?: string;
  /** Quotation marks are ordinary characters, as in a raw tab-separated dump. */
  literalQuotes?: boolean;
  /** False where the table starts with a row of data, so that no title is looked for. */
  header?: boolean;
}

/** A column is given by its name, or by its number from 1. */
export interface CorpusOptions extends Omit<TableOptions, 'onNote' | 'header'> {
  /** Decides which texts go to a split that the corpus lacks. */
  seed?: number;
  /** The styles to keep, each as `LABEL` or `LABEL=NAME`. Labels with one name are merged. */
  styles?: string[];
  textColumn?: string;
  styleColumn?: string;
  splitColumn?: string;
  tagsColumn?: string;
}
