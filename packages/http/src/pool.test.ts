import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { ADDRESS, page, serveSite } from '../../../test/support/site.ts';
import { Pool } from './pool.ts';

test('never hands out an idle connection that it has dropped, even before that has closed', async () => {
  const [site, pool] = [await serveSite({ '*': page('') }), new Pool()];
  onTestFinished(() => pool.destroy());
  const dial = async () => net.connect(site.port, ADDRESS);
  const get = async () => {
    const [response] = await once(http.get({ agent: pool, routeKey: 'route', dial }), 'response');
    await once(response.resume(), 'end');
    return response.statusCode;
  };
  await Promise.all([get(), get()]);
  await expect.poll(() => pool.freeSockets.route).toHaveLength(2);
  // The agent takes the newest, and itself passes over closed ones only at the other end of its list.
  pool.freeSockets.route.at(-1).emit('data', Buffer.from('HTTP/1.1 408 Request Timeout\r\n\r\n'));
  expect(await get()).toBe(200);
});
