// A webhook's receiver, which checks signatures.
import { createHmac } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { reply, serveSite, type Route } from './site.ts';

const KEY = 'a key of more than twenty-four bytes';
export const SECRET = `whsec_${btoa(KEY)}`;

/** `answer` may be replaced while it runs. */
export async function serveReceiver(answer: Route = reply(204)) {
  const posts: ReturnType<typeof JSON.parse>[] = [];
  const site = await serveSite({
    async '*'(response, request, visit) {
      const body = await text(request);
      const { headers } = request;
      const id = headers['webhook-id'];
      const signature = createHmac('sha256', KEY).update([id, headers['webhook-timestamp'], body].join('.'));
      const isSigned = headers['webhook-signature'] === `v1,${signature.digest('base64')}`;
      posts.push({ ...JSON.parse(body), id, body, headers, isSigned, at: performance.now() });
      receiver.answer(response, request, visit);
    },
  });
  const receiver = {
    ...site,
    answer,
    posts,
    url: `${site.origin}/hook/t0ken`,
    types: () => posts.map(({ type }) => type),
  };
  return receiver;
}
