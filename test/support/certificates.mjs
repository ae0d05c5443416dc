import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';

/** Makes NAME.pem and NAME.key in a folder. Without hosts it is an authority, and without an issuer self-signed. */
export function makeCertificate(folder, name, { hosts = [], issuer = '', issuerUrl = '', rsaBits = 0 } = {}) {
  const use =
    hosts.length > 0
      ? [
          'basicConstraints=CA:FALSE',
          `subjectAltName=${hosts.map((host) => `${net.isIP(host) ? 'IP' : 'DNS'}:${host}`).join()}`,
        ]
      : ['basicConstraints=critical,CA:TRUE'];
  if (issuerUrl) use.push(`authorityInfoAccess=caIssuers;URI:${issuerUrl}`);
  const newKey = rsaBits ? `rsa:${rsaBits}` : 'ec -pkeyopt ec_paramgen_curve:prime256v1';
  const request = `req -x509 -newkey ${newKey} -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
  const signing = issuer ? ['-CA', `${issuer}.pem`, '-CAkey', `${issuer}.key`] : [];
  execFileSync('openssl', [...request.split(' '), ...use.flatMap((each) => ['-addext', each]), ...signing], {
    cwd: folder,
    stdio: 'ignore',
  });
  const [cert, key] = ['pem', 'key'].map((extension) =>
    fs.readFileSync(path.join(folder, `${name}.${extension}`), 'utf8'),
  );
  return { cert, key };
}
