/** The one way in which a config reaches the network. */
import { messageOf, UserError } from '../base/errors.ts';
import { VERSION } from '../base/version.ts';

const MAX_BYTES = 16 * 2 ** 20;
const MAX_REDIRECTS = 5;

export interface HttpRequest {
  url: string | URL;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface HttpResponse {
  ok: boolean;
  status: number;
  headers: Headers;
  bytes: Buffer;
}

export function isUrl(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

/** URLs and headers may hold secrets, so no error repeats them. */
export function parseUrl(text: string | URL, base?: URL, shown = 'It'): URL {
  const url = URL.canParse(`${text}`, base?.href) ? new URL(text, base) : undefined;
  if (!url || !isUrl(url.href)) throw new UserError(`${shown} is not an http or https URL.`);
  return url;
}

function headersOf(url: URL, given: Record<string, string>): Headers {
  const headers = new Headers({ 'user-agent': `freshet/${VERSION}` });
  if (url.username || url.password) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(credentials).toString('base64')}`);
    Object.assign(url, { username: '', password: '' });
  }
  for (const [name, value] of Object.entries(given)) {
    try {
      headers.set(name, value);
    } catch {
      throw new UserError(`The header ${name} has a line break, or another character that a header cannot carry.`);
    }
  }
  return headers;
}

async function bodyOf(response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new UserError(`The response is larger than ${MAX_BYTES / 2 ** 20} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Redirects are followed here, because `fetch` would take custom headers, such as an API key, to another origin. */
async function follow(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
  let url = parseUrl(request.url);
  let { method = 'GET', body } = request;
  let headers = headersOf(url, request.headers ?? {});
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await fetch(url, { method, headers, body, signal, redirect: 'manual' });
    const { ok, status } = response;
    const location = [301, 302, 303, 307, 308].includes(status) && response.headers.get('location');
    if (!location) return { ok, status, headers: response.headers, bytes: await bodyOf(response) };
    await response.body?.cancel();
    const next = parseUrl(location, url);
    if (status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST') [method, body] = ['GET', undefined];
    if (next.origin !== url.origin)
      headers = headersOf(next, body === undefined ? {} : { 'content-type': headers.get('content-type') ?? '' });
    url = next;
  }
  throw new UserError(`It redirects more than ${MAX_REDIRECTS} times.`);
}

export async function httpRequest(request: HttpRequest): Promise<HttpResponse> {
  const { timeoutMs = 30_000, signal } = request;
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutMs);
  try {
    return await follow(request, signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (timeout.signal.aborted) throw new UserError(`No answer came within ${timeoutMs / 1000} s.`);
    if (error instanceof UserError) throw error;
    const { cause } = error as { cause?: NodeJS.ErrnoException };
    throw new UserError(`The request failed: ${cause?.message || cause?.code || messageOf(error)}.`);
  } finally {
    clearTimeout(timer);
  }
}

export function textOf({ headers, bytes }: HttpResponse): string {
  const charset = /charset="?([\w-]+)/i.exec(headers.get('content-type') ?? '')?.[1];
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

/** Like `httpRequest`, for a GET that must succeed. */
export async function download(request: HttpRequest): Promise<HttpResponse> {
  const response = await httpRequest(request);
  if (!response.ok) throw new UserError(`The server answered with status ${response.status}.`);
  return response;
}
