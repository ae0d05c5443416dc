/** How a document names a URL. `redirect`: it sends its visitors there. */
export type LinkKind = 'page' | 'asset' | 'sitemap' | 'feed' | 'redirect';

export interface Link {
  /** The page, stylesheet, sitemap or feed that holds the link. */
  from: string;
  url: string;
  kind: LinkKind;
  /** In lower case. Empty if the link has none, and null if the bytes of `from` are no longer stored. */
  rel: string | null;
  /** The anchor text. Empty and null as `rel` is. */
  text: string | null;
}

export const LINK_COLUMNS = ['from', 'url', 'kind', 'rel', 'text'] as const satisfies (keyof Link)[];

/** The forms in which links and reports are written. */
export const LISTING_FORMATS = ['table', 'jsonl', 'csv'] as const;
export type ListingFormat = (typeof LISTING_FORMATS)[number];
