import { constants } from 'node:crypto';
import fs from 'node:fs';
import tls from 'node:tls';
import { LRUCache } from 'lru-cache';

// Browsers still talk to servers that predate RFC 5746.
const secureOptions = constants.SSL_OP_LEGACY_SERVER_CONNECT;

/** What a TLS connection trusts and accepts. */
export class SecureContexts {
  readonly #checked = new LRUCache<string, tls.SecureContext>({ max: 64, memoMethod: (pem) => this.#create(pem) });
  readonly #extraCaFile: string | undefined;
  #unchecked: tls.SecureContext | undefined;

  constructor(env: NodeJS.ProcessEnv) {
    this.#extraCaFile = env.NODE_EXTRA_CA_CERTS;
  }

  /** Trusts all that Node does, and these certificates. */
  trusting(pem: string): tls.SecureContext {
    return this.#checked.memo(pem);
  }

  /** For `--insecure`. OpenSSL refuses short keys and old protocols in the handshake, whether or not it verifies. */
  unchecked(): tls.SecureContext {
    const ciphers = `${tls.DEFAULT_CIPHERS}:@SECLEVEL=0`;
    return (this.#unchecked ??= tls.createSecureContext({ secureOptions, ciphers, minVersion: 'TLSv1' }));
  }

  #create(pem: string): tls.SecureContext {
    const secureContext = tls.createSecureContext({ secureOptions });
    if (pem === '') return secureContext;
    // The `ca` option would replace Node's authorities, and it cannot list those of --use-openssl-ca (nodejs/node#27079).
    const store = secureContext.context as { addCACert(pem: string): void };
    store.addCACert(pem);
    // Node 20 leaves these out of the copy that addCACert makes (nodejs/node#32010).
    store.addCACert(this.#readExtraCa());
    return secureContext;
  }

  #readExtraCa(): string {
    try {
      return this.#extraCaFile ? fs.readFileSync(this.#extraCaFile, 'latin1') : '';
    } catch {
      // Node has warned of it, and goes on without the file too.
      return '';
    }
  }
}
