// The example of docs/from-scrapy-or-crawlee.md, on a shop whose sessions last for six requests.
import path from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { commandLine, ROOT } from '../support/cli.ts';
import { redirect, serveSite, text, type Route } from '../support/site.ts';

const PRODUCTS = { Ropes: ['hemp', 'sisal', 'nylon'], Lamps: ['storm', 'anchor'] };

function serveShop() {
  const requestsLeft = new Map<string, number>();
  const signedIn =
    (route: Route): Route =>
    (response, request, visit) => {
      const session = request.headers.cookie ?? '';
      const left = requestsLeft.get(session) ?? 0;
      requestsLeft.set(session, left - 1);
      return (left > 0 ? route : redirect('/login'))(response, request, visit);
    };
  return serveSite({
    '/login': text('<form method=post action=/session><input name=user><input name=password type=password></form>'),
    '/session': async (response, request, visit) => {
      if ((await readText(request)) !== 'user=clerk&password=open+sesame')
        return redirect('/login')(response, request, visit);
      requestsLeft.set(`session=key${visit}`, 6);
      return redirect('/', { 'set-cookie': `session=key${visit}` })(response, request, visit);
    },
    '/': signedIn(
      text(`<title>Shop</title><form id=search method=post action=/results><input type=hidden name=page value=1>
        <select name=category><option>Ropes<option>Lamps</select></form>`),
    ),
    '/results': signedIn(async (response, request, visit) => {
      const form = new URLSearchParams(await readText(request));
      const [all, page] = [PRODUCTS[form.get('category')], Number(form.get('page'))];
      const products = all.slice(2 * page - 2, 2 * page).map((name) => `/item/${name}`);
      const results = { products, nextPage: 2 * page < all.length ? page + 1 : null };
      text(JSON.stringify(results), 'application/json')(response, request, visit);
    }),
    '*': signedIn((response, request, visit) =>
      text(`<h1>${request.url.slice(6)}</h1><p class=size>S<p class=size>L`)(response, request, visit),
    ),
  });
}

test('the signed-in shop gives a line for each size of each product, with its category', async () => {
  const site = await serveShop();
  const cli = commandLine({ SHOP_PASSWORD: 'open sesame' });
  const login = ['--login', `${site.origin}/login`, '--login-field', 'user=clerk'];
  const plugin = ['--plugin', path.join(ROOT, 'examples/signed-in-shop.ts')];
  await cli.run(
    'crawl',
    site.seed,
    '--name',
    'shop',
    ...plugin,
    ...login,
    '--login-field',
    'password=env:SHOP_PASSWORD',
  );
  const [header, ...lines] = (await cli.run('export', 'shop', '--items', '--format', 'csv')).trim().split(/\r?\n/);
  expect(header).toBe('url,category,name,size');
  const expected = Object.entries(PRODUCTS).flatMap(([category, names]) =>
    names.flatMap((name) => ['S', 'L'].map((size) => `${site.origin}/item/${name},${category},${name},${size}`)),
  );
  expect(lines.toSorted()).toEqual(expected.toSorted());
  expect(site.paths().filter((each) => each === '/session').length).toBeGreaterThan(1);
});
