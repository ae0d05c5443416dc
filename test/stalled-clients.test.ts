import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { cancelCrawl } from '@crawlfleet/client';
import { createCrawl } from '@crawlfleet/frontier';
import { createMetrics } from '@crawlfleet/runtime';
import { startWebServer } from '@crawlfleet/web';
import { describeEngine } from './support/engine.ts';
import { page, serveSite } from './support/site.ts';

describeEngine('a client of a streamed answer', 'any', (engine) => {
  async function follow(name: string) {
    const messages: string[] = [];
    const log = { ...engine.log, info: (_fields: object, message: string) => void messages.push(message) };
    const metrics = await createMetrics();
    const server = await startWebServer(
      { ...engine, log, metrics, host: '127.0.0.1', token: undefined, sendTimeoutMs: 200 },
      0,
    );
    onTestFinished(() => server.close());
    const [response] = await once(http.get(`${server.url}/api/crawls/${name}/export?follow=true`), 'response');
    return { response: response as http.IncomingMessage, messages };
  }

  test('is dropped if it never reads', async () => {
    const site = await serveSite({ '/': page('Front') });
    const { crawl } = await engine.crawl(site.seed);
    // More than the sockets' buffers take.
    await engine.database.query(`UPDATE pages SET data_error = repeat('x', 16000000) WHERE crawl_id = $1`, [crawl.id]);
    const { response, messages } = await follow(crawl.name);
    await expect.poll(() => messages).toEqual(['Dropped a client that had stopped reading.']);
    await expect(text(response)).rejects.toThrow('aborted');
  });

  test('may wait for a row for longer than that', async () => {
    const crawl = (await createCrawl(engine.database, 'quiet', {}))!;
    const { response, messages } = await follow('quiet');
    await sleep(700);
    await cancelCrawl(engine, crawl);
    expect(await text(response)).toBe('');
    expect(messages).toEqual([]);
  });
});
