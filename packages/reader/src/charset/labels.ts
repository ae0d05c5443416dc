import { labelToName } from '@exodus/bytes/encoding-lite.js';

/** The Encoding Standard's name for a label (`gb2312` is GBK, `latin1` is windows-1252), or null if it has none. */
export function charsetOfLabel(label: string): string | null {
  return labelToName(label);
}

/** The charset that `--encoding [HOST=]LABEL` sets for a host. Its own entry beats a general one; the last one wins. */
export function overrideFor(encodingSetting: string[], host: string): string | null {
  let general: string | null = null;
  let own: string | null = null;
  for (const entry of encodingSetting) {
    const equals = entry.indexOf('=');
    const charset = charsetOfLabel(entry.slice(equals + 1));
    if (equals === -1) general = charset;
    else if (hostnameOf(entry.slice(0, equals)) === hostnameOf(host)) own = charset;
  }
  return own ?? general;
}

function hostnameOf(host: string): string {
  return URL.parse(`http://${host.trim()}`)?.hostname ?? host;
}
