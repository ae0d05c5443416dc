/** Parameters travel as text. Bulk input is one JSON text, read by `json_to_recordset`. */
export type Parameter = string | number | boolean | null | Uint8Array | readonly (string | number)[];

export interface Sql {
  /** int8 and numeric come back as numbers, timestamps as Dates, bytea as a Buffer, JSON parsed. */
  query<Result>(text: string, parameters?: Parameter[]): Promise<Result[]>;
}

export interface Database extends Sql {
  readonly embedded: boolean;
  /** Runs `work` again after a deadlock, so it must change nothing but the database. */
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}
