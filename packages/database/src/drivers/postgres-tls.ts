// libpq's rules for TLS, which pg follows only in part: https://www.postgresql.org/docs/current/libpq-ssl.html
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ConnectionOptions } from 'node:tls';

export const TLS_PARAMETERS = ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'sslpassword', 'sslcrl'];

/** `no-verify` is pg's own. */
const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'];

/** pg's older `ssl` parameter. */
const MODE_OF_SSL = new Map([
  ['true', 'verify-full'],
  ['1', 'verify-full'],
  ['false', 'disable'],
  ['0', 'disable'],
]);

/** The ways to connect, in the order in which they are tried. `false` is plain text. */
export function tlsChoices(parameters: URLSearchParams, env: NodeJS.ProcessEnv): (ConnectionOptions | false)[] {
  const given = (name: string): string | undefined =>
    parameters.get(name) || env[`PG${name.toUpperCase()}`] || undefined;
  const read = (name: string, usualName: string): Buffer | undefined => {
    const usual = path.join(env['HOME'] ?? os.homedir(), '.postgresql', usualName);
    const file = given(name) ?? (fs.existsSync(usual) ? usual : undefined);
    return file === undefined ? undefined : fs.readFileSync(file);
  };

  const trustsSystem = given('sslrootcert') === 'system';
  const ssl = parameters.get('ssl');
  const mode =
    parameters.get('sslmode') ||
    (ssl && (MODE_OF_SSL.get(ssl) ?? ssl)) ||
    env['PGSSLMODE'] ||
    // Stricter than libpq: whoever names an authority in the URL does not expect plain text when the check fails.
    (trustsSystem || parameters.get('sslrootcert') ? 'verify-full' : 'prefer');
  if (!MODES.includes(mode)) throw new Error(`sslmode must be one of ${MODES.join(', ')}`);
  if (trustsSystem && mode !== 'verify-full') throw new Error('sslrootcert=system needs sslmode=verify-full');
  if (mode === 'disable') return [false];

  const ca = trustsSystem ? undefined : read('sslrootcert', 'root.crt');
  if (mode === 'verify-ca' && !ca) throw new Error('sslmode=verify-ca needs a file in sslrootcert');
  const cert = read('sslcert', 'postgresql.crt');
  const tls: ConnectionOptions = {
    ca,
    cert,
    key: cert && read('sslkey', 'postgresql.key'),
    passphrase: parameters.get('sslpassword') ?? undefined,
    crl: ca && read('sslcrl', 'root.crl'),
    rejectUnauthorized: mode === 'verify-full' || (ca !== undefined && mode !== 'no-verify'),
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}
