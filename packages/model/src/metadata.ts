import type { Json } from './rows.ts';

/** As the HTML standard writes microdata in JSON. */
export interface MicrodataItem {
  type: string[];
  id?: string;
  properties: Record<string, (string | MicrodataItem)[]>;
}

/** What a page says of itself. */
export interface Metadata {
  /** Several are joined by commas. */
  author: string | null;
  /** ISO 8601, with a time and an offset if the page gives them. */
  published: string | null;
  jsonLd: Json[];
  microdata: MicrodataItem[];
  /** By property, such as `og:title`. */
  openGraph: Record<string, string[]>;
}
