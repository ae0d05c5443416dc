/** Parameters travel as text. Bulk input is one JSON text, or a text for each column: see `encode.ts`. */
export type Parameter = string | number | boolean | null | Uint8Array | readonly (string | number | boolean)[];

export interface Sql {
  /**
   * int8 and numeric come back as numbers, timestamps as Dates, bytea as a Buffer, JSON parsed.
   * A statement that begins with `copy (` gives each of its messages as a Buffer.
   */
  query<Result>(text: string, parameters?: Statement<Result>[1]): Promise<Result[]>;
}

/** `row` is never set. It only says what the statement gives. */
export type Statement<Row = unknown> = [text: string, parameters: Parameter[] & { row?: Row }];

/** Statements by name, which run in that order. A name may stand for several, or for none. */
export type Steps = Record<string, Statement | Statement[]>;

/** The rows of each. */
export type Answers<Named extends Steps> = {
  [Name in keyof Named]: Named[Name] extends Statement<infer Row> | Statement<infer Row>[] ? Row[] : never;
};

/** Statements on one connection. */
export interface Session extends Sql {
  /**
   * Runs statements all or nothing, and gives the rows of each. They are sent together with their COMMIT, so their locks
   * are never held while the server waits for a far or frozen client. Within a transaction, they are part of that.
   */
  batch<Named extends Steps>(steps: Named): Promise<Answers<Named>>;
}

export interface Transaction extends Session {
  /** Runs the last statements together with the COMMIT, which saves a round trip. */
  commit<Named extends Steps>(steps: Named): Promise<Answers<Named>>;
}

export interface Database extends Sql {
  readonly embedded: boolean;
  /** Runs `work` again after a deadlock, so it must change nothing but the database. */
  transaction<Result>(work: (sql: Transaction) => Promise<Result>): Promise<Result>;
  /**
   * Gives `work` one connection, so that no server restart can come between its statements unnoticed.
   * Runs it again after a deadlock, or when `require_fresh` finds that what it read has changed.
   */
  session<Result>(work: (sql: Session) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** For a statement that always gives one row, as an aggregate does. */
export function onlyRow<Row>([row]: Row[]): Row {
  if (row === undefined) throw new Error('A statement gave no row.');
  return row;
}
