/** A plain 200 response, with whatever a test changes. */
export function captureOf(changes = {}) {
  return {
    url: 'http://example.test/page?q=1',
    fetchedAt: '2026-01-02T03:04:05.678Z',
    address: '192.0.2.1',
    requestHeaders: [['Host', 'example.test']],
    httpVersion: '1.1',
    status: 200,
    statusText: 'OK',
    headers: [['Content-Type', 'text/html; charset=utf-8']],
    body: Buffer.from('<title>A page</title>'),
    truncated: false,
    ...changes,
  };
}
