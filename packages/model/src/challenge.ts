import { headerValues, type Capture } from './capture.ts';
import type { Problem } from './errors.ts';

export const CHALLENGE = 'challenge';

interface Sign {
  service: string;
  value: RegExp;
  /** Set where the service also puts the header on the pages that it lets through. */
  statuses?: number[];
}

const SIGNS = new Map<string, Sign>([
  ['cf-mitigated', { service: 'Cloudflare', value: /\bchallenge\b/i }],
  ['x-amzn-waf-action', { service: 'AWS WAF', value: /\b(?:challenge|captcha)\b/i }],
  ['x-vercel-mitigated', { service: 'Vercel', value: /\bchallenge\b/i }],
  ['sg-captcha', { service: 'SiteGround', value: /\bchallenge\b/i }],
  ['x-dd-b', { service: 'DataDome', value: /./, statuses: [401, 403] }],
  ['x-kpsdk-ct', { service: 'Kasada', value: /./, statuses: [429] }],
]);

export function challengeBy(service: string): Problem {
  const message = `${service} answered with a bot challenge in place of the page. Ask the site's owner to admit the crawler.`;
  return { code: CHALLENGE, message };
}

/** The bot challenge that a response's headers announce, if any. */
export function challengeOf({ status, headers }: Pick<Capture, 'status' | 'headers'>): Problem | undefined {
  for (const [name, value] of headers) {
    const sign = SIGNS.get(name.toLowerCase());
    if (sign?.value.test(value) && (sign.statuses?.includes(status) ?? true)) return challengeBy(sign.service);
  }
  const isRedirect = status >= 300 && status < 400;
  const isToAnubis = isRedirect && headerValues(headers, 'location')[0]?.includes('/.within.website/?redir=');
  return isToAnubis ? challengeBy('Anubis') : undefined;
}
