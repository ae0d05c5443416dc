import { X509Certificate } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { headerValues } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';
import { hostOf, resolveLocation, resolveUrl, withoutPassword } from '@crawlfleet/url';
import type { FetchRequest, FetchResult, Route } from './fetch-types.ts';

const MAX_ADDRESSES = 2;
const MAX_REDIRECTS = 3;
const MAX_SIZE = 128 * 1024;
const MAX_TIME = 10_000;
export const ISSUER_TTL = 3_600_000;

/** `reason` goes on from "it could not be fetched". */
export interface MissingIssuer {
  reason: string;
  isTransient: boolean;
}

type Download = X509Certificate[] | MissingIssuer;

/** Fetches the certificates that servers omit, from their Authority Information Access (RFC 5280 §4.2.2.1). */
export class Issuers {
  readonly #fetch: (request: FetchRequest) => Promise<FetchResult>;
  readonly #downloads = new LRUCache<string, Promise<Download>>({ max: 256, ttl: ISSUER_TTL });

  constructor(fetch: (request: FetchRequest) => Promise<FetchResult>) {
    this.#fetch = fetch;
  }

  /** The intermediate that signed a certificate. Null if it names none, or its issuer is a root. */
  async issuerOf(certificate: X509Certificate, route: Route): Promise<X509Certificate | MissingIssuer | null> {
    const named = certificate.toLegacyObject().infoAccess?.['CA Issuers - URI'] ?? [];
    const urls = named.map((url) => resolveUrl(url)).filter(isPlainHttp);
    let missing: MissingIssuer | null = null;
    for (const url of urls.slice(0, MAX_ADDRESSES)) {
      const found = await this.#downloadOnce(url, route);
      const signers = Array.isArray(found) ? found.filter((each) => hasSigned(each, certificate)) : [];
      // OpenSSL ends a chain only at a self-signed certificate, so leaving those out means that no download adds trust.
      if (signers.length > 0) return signers.find((signer) => !signer.checkIssued(signer)) ?? null;
      const { reason, isTransient } = Array.isArray(found) ? lasting('The file does not hold it.') : found;
      missing ??= { reason: `from ${withoutPassword(url).slice(0, 200)}. ${reason}`, isTransient };
    }
    return missing;
  }

  #downloadOnce(url: string, route: Route): Promise<Download> {
    const { allowPrivate, allowAddress, proxy } = route.settings;
    const key = JSON.stringify([url, isTrusted(url, route), allowPrivate, allowAddress, proxy]);
    let download = this.#downloads.get(key);
    if (!download) {
      download = this.#download(url, route).then((found) => {
        if (!Array.isArray(found) || found.length === 0) this.#downloads.delete(key);
        return found;
      });
      this.#downloads.set(key, download);
    }
    return download;
  }

  async #download(first: string, route: Route): Promise<Download> {
    // It ends before the request that waits for it, which can then name the cause.
    const signal = AbortSignal.timeout(Math.min(MAX_TIME, Math.ceil(route.settings.timeout / 3)));
    let url = first;
    for (let redirects = 0; ; redirects++) {
      const result = await this.#fetch({
        url,
        signal,
        settings: route.settings,
        trusted: isTrusted(url, route),
        seedOrigins: [],
        cookies: null,
        maxSize: MAX_SIZE,
        wantsBody: (status) => status === 200,
      });
      if ('failure' in result) return missingFor(result.failure);
      const { status, headers, body } = result.capture;
      if (status === 200) return certificatesIn(Buffer.from(body));
      const next = status < 400 && resolveLocation(headerValues(headers, 'location')[0] ?? '', url);
      if (!isPlainHttp(next) || redirects === MAX_REDIRECTS) {
        return { reason: `The server answered ${status}.`, isTransient: status >= 500 || status === 429 };
      }
      url = next;
    }
  }
}

/** An HTTPS address could need an intermediate in its turn. */
function isPlainHttp(url: unknown): url is string {
  return typeof url === 'string' && url.startsWith('http:');
}

/** A seed's exemption from the address guard holds for its own host alone. */
function isTrusted(url: string, { trusted, target }: Route): boolean {
  return trusted && hostOf(url).replace(/^\[|\]$/g, '') === target.host;
}

function hasSigned(issuer: X509Certificate, certificate: X509Certificate): boolean {
  return issuer.ca && certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
}

function lasting(reason: string): MissingIssuer {
  return { reason, isTransient: false };
}

function missingFor({ kind, message }: FetchFailure): MissingIssuer {
  if (kind === 'refused' || kind === 'permanent') return lasting(message);
  return { reason: kind === 'aborted' ? 'No answer came in time.' : message, isTransient: true };
}

/** Authorities publish one certificate in DER, several in PKCS #7, or against the RFC either in PEM. */
async function certificatesIn(file: Buffer): Promise<X509Certificate[]> {
  const { fromBER, Constructed } = await import('asn1js');
  const blocks = Array.from(file.toString('latin1').matchAll(/-----BEGIN [\w ]{1,30}-----([^-]+)/g), ([, text = '']) =>
    Buffer.from(text, 'base64'),
  );
  const partsOf = (value: unknown) => (value instanceof Constructed ? value.valueBlock.value : []);
  const read = (der: Uint8Array): X509Certificate[] => {
    // RFC 5652 §5.1: ContentInfo holds SignedData, whose fourth part is the certificates.
    const [signedData] = partsOf(partsOf(fromBER(der).result)[1]);
    const bundled = partsOf(partsOf(signedData)[3]).map((each) => each.valueBeforeDecodeView);
    return (bundled.length > 0 ? bundled : [der]).map((each) => new X509Certificate(each));
  };
  try {
    return (blocks.length > 0 ? blocks : [file]).flatMap(read);
  } catch {
    return [];
  }
}
