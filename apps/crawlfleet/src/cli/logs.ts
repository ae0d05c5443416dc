import { Console } from 'node:console';
import { Writable } from 'node:stream';
import type { Log } from '@crawlfleet/model';
import { pino } from 'pino';
import { warn } from './terminal.ts';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Turns what libraries and plug-ins print, and Node's warnings, into entries of the log. */
export function captureConsole(log: Log): void {
  const to = (level: 'info' | 'warn'): Writable =>
    new Writable({
      write(text: Buffer, _encoding, done) {
        log[level]({ source: 'console' }, text.toString().trimEnd());
        done();
      },
    });
  Object.assign(console, new Console({ stdout: to('info'), stderr: to('warn'), colorMode: false }));
  // Node's own listener prints them, and is absent under --no-warnings.
  if (process.listenerCount('warning') === 0) return;
  process.removeAllListeners('warning');
  process.on('warning', ({ name, message }) => log.warn({ source: 'node', name }, message));
}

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
