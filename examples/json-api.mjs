// Walks a paged JSON API whose answers look like {"results": [...], "next": "?page=2"}, and records each page's results.
//
//   crawlfleet crawl https://api.example/books --accept application/json --plugin json-api.mjs

export default {
  name: 'json-api',

  extract: (page) => page.json().results,

  links(page) {
    // Some APIs name the next page in a Link header instead.
    const next = page.json().next ?? /<([^>]*)>\s*;\s*rel="?next\b/.exec(page.headers.link ?? '')?.[1];
    return next ? [next] : [];
  },
};
