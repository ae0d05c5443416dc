// Records the schema.org products that a shop's pages describe in JSON-LD, and stays out of baskets and sorted lists.
//
//   crawlfleet crawl https://shop.example --plugin json-ld.ts
import { definePlugin } from 'crawlfleet';

interface Thing {
  '@type'?: string | string[];
  '@graph'?: Thing[];
  name?: string;
  sku?: string;
  offers?: Offer | Offer[];
}

interface Offer {
  price?: string | number;
  priceCurrency?: string;
}

const DEAD_END = /\/(?:basket|cart|checkout)(?:$|[/?])|[?&]sort=/;

export default definePlugin({
  name: 'json-ld',

  extract({ $ }) {
    // A script that is not JSON throws, and the row's dataError says so.
    const products = $('script[type="application/ld+json"]')
      .toArray()
      .flatMap((script) => JSON.parse($(script).text()) as Thing | Thing[])
      .flatMap((thing) => thing['@graph'] ?? thing)
      .filter((thing) => [thing['@type']].flat().includes('Product'));
    if (products.length === 0) return undefined;
    return products.map(({ name, sku, offers = [] }) => ({
      name,
      sku,
      offers: [offers].flat().map(({ price, priceCurrency }) => ({ price: Number(price), currency: priceCurrency })),
    }));
  },

  links: (_page, found) => found.filter(({ url, text }) => !DEAD_END.test(url) && text !== 'Compare'),
});
