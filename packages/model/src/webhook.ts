import { refuse } from './settings-types.ts';

const SECRET_PREFIX = 'whsec_';
/** Standard Webhooks, "Signature scheme". */
const KEY_BYTES = { min: 24, max: 64 };

export function parseWebhookUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) refuse('Give a whole URL, such as https://example.org/hook.');
  if (url.pathname === '/***') refuse('Type the rest of the URL in place of ***.');
  url.hash = '';
  return url.href;
}

/** Receivers such as Slack's keep their secret in the path, so only the origin is shown. */
export function maskWebhookUrl(text: string): string {
  const { origin, href } = new URL(text);
  return href === `${origin}/` ? href : `${origin}/***`;
}

export const webhookKeyOf = (secret: string): Buffer => Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64');

export function parseWebhookSecret(text: string): string {
  const secret = text.trim();
  const { length } = webhookKeyOf(secret);
  if (/^whsec_[A-Za-z\d+/]+={0,2}$/.test(secret) && length >= KEY_BYTES.min && length <= KEY_BYTES.max) return secret;
  return refuse(
    `Give whsec_ and then ${KEY_BYTES.min} to ${KEY_BYTES.max} random bytes in base64, as \`openssl rand -base64 32\` prints them.`,
  );
}
