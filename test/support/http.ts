import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server on loopback. `answer` returns a body, or `[status, headers, body]`; for undefined it never answers. */
export async function serve(answer = () => 'ok') {
  const requests = [];
  const server = createServer(async (request, response) => {
    const seen = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    requests.push(seen);
    const reply = await answer(seen);
    const [status, headers, body] = Array.isArray(reply) ? reply : [200, {}, reply];
    if (reply !== undefined) response.writeHead(status, headers).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
