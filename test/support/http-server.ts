/** The built package on HTTP. The soak and the benchmark use this too, so it knows no test runner. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as TransportV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

export const BIN = fileURLToPath(new URL('../../dist/freshet.js', import.meta.url));
export const TOKEN = 'test-token';

export async function httpServer(args: string[], env: object = {}) {
  const child = spawn(process.execPath, [BIN, 'server', '--port', '0', ...args], {
    env: { ...process.env, FRESHET_TOKEN: TOKEN, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  let stderr = '';
  const url = await new Promise<string>((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
      const found = /Serving (\S+) /.exec(stderr);
      if (found) resolve(found[1]);
    });
    void exited.then(() => reject(new Error(stderr)));
  });
  const stop = () => {
    child.kill();
    return exited;
  };
  return { url, pid: child.pid as number, exited, stop, stderr: () => stderr };
}

/** `kind` is the SDK's version 1, or version 2 with the protocol of 2025 or 2026. */
export function clientOf(kind: string, capabilities = {}) {
  const info = { name: 'test', version: '1' };
  const versionNegotiation = kind === '2026' ? ({ mode: 'auto' } as const) : undefined;
  return kind === 'v1' ? new ClientV1(info, { capabilities }) : new Client(info, { capabilities, versionNegotiation });
}

export function httpTransport(kind: string, url: string) {
  const options = { requestInit: { headers: { authorization: `Bearer ${TOKEN}` } } };
  return new (kind === 'v1' ? TransportV1 : StreamableHTTPClientTransport)(new URL(url), options);
}

export async function httpClient(kind: string, url: string): Promise<Client> {
  const client = clientOf(kind) as Client;
  await client.connect(httpTransport(kind, url));
  return client;
}
