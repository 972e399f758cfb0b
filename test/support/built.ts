/** The built package, as its users meet it. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioClientTransportV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = `${PROJECT}dist/freshet.js`;
export const CLIENTS = ['v1', '2025', '2026'];

export function freshet(args, options = {}) {
  return spawnSync(process.execPath, [options.bin ?? BIN, ...args], { encoding: 'utf8', ...options });
}

/** `prepare` sees the client before it connects. */
export async function connect(kind, args, { cwd, env, capabilities = {}, prepare } = {}) {
  const server = {
    command: process.execPath,
    args: [BIN, 'server', ...args],
    cwd,
    env: { ...process.env, ...env },
    stderr: 'pipe',
  };
  const info = { name: 'test', version: '1' };
  const versionNegotiation = kind === '2026' ? { mode: 'auto' } : undefined;
  const client =
    kind === 'v1' ? new ClientV1(info, { capabilities }) : new Client(info, { capabilities, versionNegotiation });
  const transport = kind === 'v1' ? new StdioClientTransportV1(server) : new StdioClientTransport(server);
  let stderr = '';
  transport.stderr.on('data', (chunk) => {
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
