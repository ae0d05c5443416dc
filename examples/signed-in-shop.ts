// Searches a shop for each of its categories, turns the pages of the results by POST, and records each product's sizes.
//
//   crawlfleet crawl https://shop.example --plugin signed-in-shop.ts \
//     --login https://shop.example/login --login-field user=clerk --login-field password=env:SHOP_PASSWORD
import { definePlugin } from 'crawlfleet';

interface Results {
  products: string[];
  nextPage: number | null;
}

export default definePlugin({
  name: 'signed-in-shop',
  links(page) {
    if (page.$('#search').length > 0) {
      const categories = page.$('#search [name=category] option').toArray();
      return categories.map((option) => {
        const category = page.$(option).text();
        return { ...page.form('#search', { category }), userData: { category } };
      });
    }
    if (!page.url.endsWith('/results')) return [];
    const { products, nextPage } = page.json() as Results;
    const { userData } = page;
    const next = { url: '/results', method: 'POST', form: { ...userData, page: String(nextPage) }, userData };
    return [...products.map((url) => ({ url, userData })), ...(nextPage ? [next] : [])];
  },
  extract(page) {
    if (!page.url.includes('/item/')) return;
    const name = page.$('h1').text();
    const sizes = page.$('.size').toArray();
    return sizes.map((size) => ({ ...page.userData, name, size: page.$(size).text() }));
  },
});
