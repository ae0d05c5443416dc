import { isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { messageOf, UsageError } from '@crawlfleet/model';
import pg from 'pg';
import { parseIntoClientConfig } from 'pg-connection-string';
import type { Server } from './postgres-errors.ts';
import { TLS_PARAMETERS, tlsChoices } from './postgres-tls.ts';

/** A server that the URL names. */
export interface Target {
  server: Server;
  /** With and without TLS, in the order that `sslmode` asks for. */
  configs: pg.ClientConfig[];
}

/** An @ after the host is the rest of a password, whose start would be shown as the host. */
const URL_PARTS = /^postgres(?:ql)?:\/\/([^/?#]*@)?([^/?#@]*)(\/[^?#@]*)?(?:\?([^#]*))?$/i;
const FORM = 'must look like postgres://USER:PASSWORD@HOST:5432/DATABASE, with any / ? # or @ in the password escaped';

const PASSED_TO_PG = ['user', 'password', 'options', 'application_name', 'fallback_application_name', 'sslnegotiation'];
const READ_HERE = ['host', 'hostaddr', 'port', 'dbname', 'target_session_attrs', 'uselibpqcompat', ...TLS_PARAMETERS];

/** Reads a URL as psql does. `ignored` names the parameters that have no effect. */
export function readDatabaseUrl(url: string, env = process.env): { targets: Target[]; ignored: string[] } {
  const refuse = (cause: string): UsageError =>
    new UsageError('bad_database_url', `The database URL ${cause}.`, 'databaseUrl');
  const parts = URL_PARTS.exec(url.trim());
  if (!parts) throw refuse(FORM);
  const [, credentials = '', hosts = '', path = '/', query = ''] = parts;
  // libpq decodes only %XX, so a + is no space. Of a repeated parameter, the last counts.
  const parameters = new URLSearchParams(Object.fromEntries(new URLSearchParams(query.replaceAll('+', '%2B'))));
  if (parameters.has('service')) throw refuse('names a service, which is not supported: give its host and database');
  const forPg = Object.fromEntries([...parameters].filter(([name, value]) => value && PASSED_TO_PG.includes(name)));
  const listed = (name: string): string[] => parameters.get(name)?.split(',') ?? [];

  function targetAt(index: number): Target {
    const nth = (values: string[]): string | undefined => values[values.length === 1 ? 0 : index] || undefined;
    // pg is given no more than this, since it would leave an escape such as %2B in the database's name.
    const base = parseIntoClientConfig(`postgres://${credentials}${nth(hosts.split(',')) ?? ''}/`);
    const name = nth(listed('host')) ?? base.host;
    const port = nth(listed('port'));
    if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536)) throw new Error('its port is not valid');
    const config = {
      ...base,
      ...forPg,
      host: nth(listed('hostaddr')) ?? name,
      port: port === undefined ? base.port : Number(port),
      database: parameters.get('dbname') || unescape(path.slice(1)) || undefined,
    };
    // pg fills in the rest from PGHOST and the like.
    const { host, port: usedPort, user, database } = new pg.Client({ ...config, ssl: true });
    const servername = name && isIP(name) === 0 ? name : undefined;
    const choices = host.startsWith('/') ? [false as const] : tlsChoices(parameters, env);
    return {
      server: { address: `${host}:${usedPort}`, user, database },
      configs: choices.map((tls) =>
        tls ? { ...config, ssl: { ...tls, servername } } : { ...config, ssl: false, sslnegotiation: 'postgres' },
      ),
    };
  }

  try {
    const count = Math.max(listed('hostaddr').length, listed('host').length || hosts.split(',').length);
    return {
      targets: Array.from({ length: count }, (_, index) => targetAt(index)),
      ignored: [...parameters.keys()].filter((name) => !PASSED_TO_PG.includes(name) && !READ_HERE.includes(name)),
    };
  } catch (error) {
    throw refuse(error instanceof TypeError || error instanceof URIError ? FORM : `is unusable: ${messageOf(error)}`);
  }
}
