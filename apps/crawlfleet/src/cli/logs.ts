import type { Log } from '@crawlfleet/model';
import { pino } from 'pino';
import { warn } from './terminal.ts';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Sentences on a terminal, and JSON anywhere else. Both go to standard error. */
export function createLog(level: LogLevel): Log {
  if (!process.stderr.isTTY) return pino({ level }, process.stderr);
  const at =
    (own: LogLevel): Log['info'] =>
    (fields, message) => {
      if (LOG_LEVELS.indexOf(own) < LOG_LEVELS.indexOf(level)) return;
      warn(level === 'debug' || own === 'error' ? `${message} ${JSON.stringify(fields)}` : message);
    };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
