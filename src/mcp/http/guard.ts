/** Who may talk to the HTTP server. */
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from '@modelcontextprotocol/server';

export const ENDPOINT = '/mcp';

export interface Refusal {
  status: number;
  message: string;
}

export function inUrl(host: string): string {
  return isIPv6(host) ? `[${host}]` : host.toLowerCase();
}

export function responseFor({ status, message }: Refusal): Response {
  const headers = {
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    ...(status === 429 && { 'retry-after': '1' }),
  };
  return Response.json({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }, { status, headers });
}

/** A web page can reach a local port under a name of its own, so only ours are answered. */
export function guard(host: string, token: string): (request: IncomingMessage) => Refusal | undefined {
  const own = /^(0\.0\.0\.0|::)$/.test(host)
    ? [hostname(), ...Object.values(networkInterfaces()).flatMap((all = []) => all.map(({ address }) => address))]
    : [];
  const names = [...localhostAllowedHostnames(), ...[host, ...own].map(inUrl)];
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  const wanted = digest(token);
  return ({ headers, url = '' }) => {
    for (const check of [
      validateHostHeader(headers.host, names),
      validateOriginHeader(headers.origin, localhostAllowedHostnames()),
    ])
      if (!check.ok) return { status: 403, message: check.message };
    if (url.split('?')[0] !== ENDPOINT)
      return { status: 404, message: `The endpoint is ${ENDPOINT}, with Streamable HTTP.` };
    const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    return timingSafeEqual(digest(given), wanted)
      ? undefined
      : {
          status: 401,
          message: 'Send "Authorization: Bearer TOKEN". The server said at its start where the token is.',
        };
  };
}
