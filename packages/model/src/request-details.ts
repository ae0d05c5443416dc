import type { Header } from './capture.ts';
import type { Json } from './rows.ts';

/** A run of requests, each of which a hook added on reading the answer to the one before. */
export interface Chain {
  length: number;
  /** Stands for what the last answer brought. */
  gist: string;
  /** How many answers in a row brought the same as the one before. */
  repeats: number;
}

/** What a plug-in asked for beyond a URL. A plain link has none. It is stored, so a change of this form needs a migration. */
export interface RequestDetails {
  /** Unless it is GET. */
  method?: string;
  headers?: Header[];
  /** In base64. */
  body?: string;
  userData?: Json;
  priority?: number;
  /** Set if a hook added it, and did not just pass on a link that was found. Its answer is then taken whatever its type. */
  chain?: Chain;
}

export function bodyOf({ body }: RequestDetails): Uint8Array | undefined {
  return body === undefined ? undefined : Buffer.from(body, 'base64');
}

/** About as many bytes as it takes to store. */
export function sizeOfRequest({ body = '', ...rest }: RequestDetails): number {
  return body.length + JSON.stringify(rest).length;
}

/** What a plug-in's hooks need to know of a page beside its bytes. */
export interface HookFacts extends Pick<RequestDetails, 'userData' | 'chain'> {
  depth: number;
}
