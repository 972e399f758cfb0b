/** The built package, as its users meet it. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { StdioClientTransport as StdioClientTransportV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished, test } from 'vitest';
import { BIN, clientOf, httpServer, httpTransport } from './http-server.ts';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export { BIN };
export const CLIENTS = ['v1', '2025', '2026'];

/** For what does not run on Node 20, or must also run on the newest. */
export const NEWEST_NODE =
  process.env.NEWEST_NODE ?? (Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : undefined);

export function testOnNewestNode(name, run) {
  if (NEWEST_NODE || process.env.CI) test(name, run, 300_000);
  else test.skip(`${name} (NEWEST_NODE does not name a Node of version 22 or later)`, run);
}

export async function serveHttp(args, env) {
  const server = await httpServer(args, env);
  onTestFinished(server.stop);
  return server;
}

/** The environment in which the built program meets a fault; see `fail-at.cjs`. */
export const failing = (fault) => ({
  ...process.env,
  FAIL_AT: JSON.stringify(fault),
  NODE_OPTIONS: `--require ${JSON.stringify(`${PROJECT}test/support/fail-at.cjs`)}`,
});

export function freshet(args, options = {}) {
  return spawnSync(process.execPath, [options.bin ?? BIN, ...args], { encoding: 'utf8', ...options });
}

/** `prepare` sees the client before it connects. `url` names an HTTP server, and `launch` another command. */
export async function connect(kind, args, { cwd, env, capabilities = {}, prepare, url, launch } = {}) {
  const server = {
    command: process.execPath,
    args: [BIN, 'server', ...args],
    cwd,
    env: { ...process.env, ...env },
    stderr: 'pipe',
    ...launch,
  };
  const client = clientOf(kind, capabilities);
  const transport = url
    ? httpTransport(kind, url)
    : new (kind === 'v1' ? StdioClientTransportV1 : StdioClientTransport)(server);
  let stderr = '';
  transport.stderr?.on('data', (chunk) => {
    stderr += chunk;
  });
  prepare?.(client);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, args, options) =>
    kind === 'v1'
      ? client.callTool({ name, arguments: args }, undefined, options)
      : client.callTool({ name, arguments: args }, options);
  const text = async (name, args) => (await call(name, args)).content[0].text;
  return { client, call, text, pid: transport.pid, stderr: () => stderr };
}

/** A server spoken to line by line, for what an SDK client would hide. */
export function rawServer(args, options = {}) {
  const child = spawn(process.execPath, [BIN, ...args], options);
  onTestFinished(() => child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  const waiting = new Map();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    waiting.get(message.id)?.(message);
  });
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(waiting.size + 1, resolve);
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: waiting.size, method, params })}\n`);
    });
  const clientInfo = { name: 'test', version: '1' };
  const ready = request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  const text = async (name, args) => (await request('tools/call', { name, arguments: args })).result.content[0].text;
  return { child, exited, ready, request, text };
}
