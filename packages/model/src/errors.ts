/** An error that a user can act on: a stable code, and a message that names the cause. */
export class CrawlfleetError extends Error {
  override name = 'CrawlfleetError';
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** A wrong call: exit status 2 on the command line, a 400 from the API. `field` is the input's name in camelCase. */
export class UsageError extends CrawlfleetError {
  override name = 'UsageError';
  readonly field: string | undefined;

  constructor(code: string, message: string, field?: string) {
    super(code, message);
    this.field = field;
  }
}

/** Postgres, Redis or the archive cannot be reached for now. Workers try again; one-off commands give up. */
export class UnavailableError extends CrawlfleetError {
  override name = 'UnavailableError';
}

/** Why a URL failed or was refused. Rows show it as `code: message`. */
export interface Problem {
  code: string;
  message: string;
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node, Postgres and most libraries put on their errors. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
