// What an expression can come to, apart from a value.

/** The API server fails on the expression in the same way. */
export class Failure extends Error {}

/** Only the live cluster can tell. The message completes "since ...". */
export class Undecided extends Error {
  /** Of two errors, `||` and `exists` pass on only one. */
  static last: Undecided | undefined;

  constructor(reason: string) {
    super(reason);
    Undecided.last = this;
  }
}

/** Stands where the cluster fills a value in. The library asks each value for its constructor before it uses it. */
export const UNKNOWN: object = {
  get constructor(): never {
    throw new Undecided('it reads a value that only the cluster knows');
  },
};

export type Outcome =
  | { readonly value: unknown; readonly failure?: undefined; readonly undecided?: undefined }
  | { readonly value?: undefined; readonly failure: string; readonly undecided?: undefined }
  | { readonly value?: undefined; readonly failure?: undefined; readonly undecided: string };

export type Variables = Readonly<Record<string, unknown>>;

/** Each entry is a signature, as the library writes them, and what it does. */
export type Functions = Readonly<Record<string, (...values: never[]) => unknown>>;

export function fail(reason: string): never {
  throw new Failure(reason);
}
