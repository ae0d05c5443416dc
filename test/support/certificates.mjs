import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** Makes NAME.pem and NAME.key in a folder. Without addresses it is an authority, and without an issuer self-signed. */
export function makeCertificate(folder, name, { addresses = [], issuer = '' } = {}) {
  const use =
    addresses.length > 0
      ? ['basicConstraints=CA:FALSE', `subjectAltName=${addresses.map((address) => `IP:${address}`).join()}`]
      : ['basicConstraints=critical,CA:TRUE'];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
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
