import { constants } from 'node:http2';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { serveHttp2, type Http2Route } from './support/http2-site.ts';
import { markup } from './support/site.ts';

const PATHS = Array.from({ length: 12 }, (_, index) => `/p${index}`);
const answer: Http2Route = (response, { url }) =>
  response.writeHead(url === '/robots.txt' ? 404 : 200, { 'content-type': 'text/html' }).end(markup('in', ...PATHS));
const refuse: Http2Route = ({ stream }) => stream.close(constants.NGHTTP2_REFUSED_STREAM);
const allIn = ({ origin }: { origin: string }) =>
  Object.fromEntries(['/', ...PATHS].map((path) => [origin + path, 'in']));

describeEngine('over HTTP/2, a fetcher', 'any', (engine) => {
  test('opens no more streams than it may have connections, and spends no attempt on a GOAWAY', async () => {
    let [open, mostOpen] = [0, 0];
    const site = await serveHttp2((response, request) => {
      mostOpen = Math.max(mostOpen, ++open);
      if (response.stream.id > 1) response.stream.session.close();
      setTimeout(() => (open--, answer(response, request)), 100);
    });
    const crawl = await engine.crawl(`${site.origin}/`, { ca: site.ca, retries: 0, connectionsPerHost: 3 });
    expect(await crawl.outcomes('none')).toEqual(allIn(site));
    expect([mostOpen, site.requests.filter((line) => !line.startsWith('2.0'))]).toEqual([3, []]);
  });

  test('repeats a refused stream after the delay, at no cost', async () => {
    const times: number[] = [];
    const site = await serveHttp2((response, request) =>
      (times.push(performance.now()) % 3 === 0 ? answer : refuse)(response, request),
    );
    const crawl = await engine.crawl(`${site.origin}/`, { ca: site.ca, retries: 0, delay: 20, connectionsPerHost: 1 });
    expect(await crawl.outcomes('none')).toEqual(allIn(site));
    expect(site.requests.filter((line) => !line.startsWith('2.0'))).toEqual([]);
    expect(Math.min(...times.slice(1).map((at, index) => at - times[index]))).toBeGreaterThanOrEqual(20);
  });

  test('crawls a server that refuses every stream over HTTP/1.1', async () => {
    const site = await serveHttp2((response, request) =>
      (request.httpVersion === '2.0' ? refuse : answer)(response, request),
    );
    const crawl = await engine.crawl(`${site.origin}/`, { ca: site.ca, retries: 0 });
    expect(await crawl.outcomes('none')).toEqual(allIn(site));
  });

  test('fails a page that is always refused, where there is no HTTP/1.1', async () => {
    const route: Http2Route = (response, request) => (request.url === '/p3' ? refuse : answer)(response, request);
    const site = await serveHttp2(route, { allowHTTP1: false });
    const crawl = await engine.crawl(`${site.origin}/`, { ca: site.ca, retries: 0 });
    expect(await crawl.outcomes('none')).toEqual({ ...allIn(site), [`${site.origin}/p3`]: 'http2_failed' });
  });
});
