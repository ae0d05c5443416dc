// pg ends each statement with a Sync, which costs an answer of its own, and asks for its columns each time. On the path
// of a page that is more work than the statements are. See "Pipelining" in the chapter on Postgres's protocol.
import pg from 'pg';
import type { Parameter } from '../database.ts';

/** A statement as one session knows it. */
export interface Prepared {
  /** Empty for one that the server is not to keep. */
  readonly name: string;
  readonly text: string;
  /** Set once it has run. Until then, an error may have made the server skip its preparation. */
  columns?: Column[];
}

interface Column {
  name: string;
  parse: (text: string) => unknown;
}

interface Execution {
  statement: Prepared;
  prepares: boolean;
  values: (string | Buffer | null)[];
  columns: Column[];
  rows: unknown[];
}

const { prepareValue } = (pg as unknown as { utils: { prepareValue: (value: Parameter) => string | Buffer | null } })
  .utils;

// A client that pipelines takes only instances of pg's own class, though this one replaces all of its methods.
const Query: new (config: pg.QueryConfig) => object = pg.Query;

/** Statements that share one Sync: the server runs them as one transaction, unless one is open, and answers once. */
export class Request extends Query implements pg.Submittable {
  readonly rowsOfEach: Promise<unknown[][]>;
  readonly #types: pg.CustomTypesConfig;
  readonly #executions: Execution[];
  #completed = 0;
  #resolve!: (rows: unknown[][]) => void;
  #reject!: (error: unknown) => void;

  constructor(statements: [Prepared, Parameter[]][], types: pg.CustomTypesConfig) {
    super({ text: '' });
    this.#types = types;
    this.#executions = statements.map(([statement, parameters]) => ({
      statement,
      prepares: !statement.columns,
      values: parameters.map((value) => prepareValue(value)),
      columns: statement.columns ?? [],
      rows: [],
    }));
    this.rowsOfEach = new Promise((resolve, reject) => ([this.#resolve, this.#reject] = [resolve, reject]));
  }

  submit(connection: pg.Connection): void {
    connection.stream.cork();
    for (const { statement, prepares, values } of this.#executions) {
      const { name, text } = statement;
      if (prepares) {
        connection.close({ type: 'S', name }, true);
        connection.parse({ name, text, types: [] }, true);
      }
      connection.bind({ statement: name, values }, true);
      if (prepares) connection.describe({ type: 'P' }, true);
      connection.execute(null, true);
    }
    connection.sync();
    connection.stream.uncork();
  }

  // pg's client calls the methods below with the server's messages.

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    this.#current.columns = fields.map(({ name, dataTypeID }) => ({
      name,
      parse: this.#types.getTypeParser(dataTypeID) as Column['parse'],
    }));
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    const { columns, rows } = this.#current;
    const row: Record<string, unknown> = {};
    try {
      columns.forEach(({ name, parse }, index) => {
        const text = fields[index] ?? null;
        row[name] = text === null ? null : parse(text);
      });
    } catch (error) {
      this.#reject(error);
    }
    rows.push(row);
  }

  handleCommandComplete(): void {
    const { statement, columns } = this.#current;
    statement.columns = columns;
    this.#completed++;
  }

  handleError(error: unknown): void {
    // In a failed transaction the server closes a statement that an earlier request prepared, and refuses to parse it.
    for (const { statement, prepares } of this.#executions.slice(this.#completed)) {
      if (prepares) statement.columns = undefined;
    }
    this.#reject(error);
  }

  handleReadyForQuery(): void {
    this.#resolve(this.#executions.map(({ rows }) => rows));
  }

  get #current(): Execution {
    return this.#executions[this.#completed]!;
  }
}
