import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Sessions } from '../src/mcp/http/sessions.ts';
import { CLIENTS, connect, freshet, serveHttp } from './support/built.ts';
import { yaml } from './support/config.ts';
import { TOKEN } from './support/http-server.ts';
import { folder } from './support/sandbox.ts';

const HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const INITIALIZE = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
};
const script = (id, code) => ({ id, description: id, commands: [{ cmd: process.execPath, args: ['-e', code] }] });

function statusOf(url, more, body = JSON.stringify(INITIALIZE)) {
  const headers = { ...HEADERS, authorization: `Bearer ${TOKEN}`, ...more };
  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers, agent: false }, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(body);
  });
}

test('a wrong token, Host, Origin, path, session or body is refused', async () => {
  const { url } = await serveHttp(['--root', folder().root]);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const cases = [
    [200, {}],
    [200, { origin: 'http://localhost:6274' }],
    [401, { authorization: '' }],
    [401, { authorization: `Bearer ${TOKEN}x` }],
    [403, { host: 'example.com' }],
    [403, { origin: 'https://example.com' }],
    [403, { origin: 'null' }],
    [404, { 'mcp-session-id': 'gone' }],
    [400, {}, '{'],
    [413, { 'content-length': 17 * 2 ** 20 }, ''],
  ];
  for (const [status, ...sent] of cases) expect(await statusOf(url, ...sent), JSON.stringify(sent)).toBe(status);
  expect(await statusOf(url.replace('mcp', 'sse'))).toBe(404);
});

test('with no token given, one is made that only its user can read', async () => {
  const start = () => serveHttp(['--root', folder().root], { FRESHET_TOKEN: '' });
  const { url, stderr } = await start();
  const path = join(process.env.FRESHET_HOME, 'data/token');
  const token = readFileSync(path, 'utf8');
  expect([statSync(path).mode & 0o777, stderr().includes(path), stderr().includes(token)]).toEqual([
    0o600,
    true,
    false,
  ]);
  expect(await statusOf(url, { authorization: `Bearer ${token}` })).toBe(200);
  chmodSync(path, 0o644);
  await expect(start()).rejects.toThrow('Other users can read');
});

test('a port in use, and --sse, end with the way on', async () => {
  const { root } = folder();
  const { port } = new URL((await serveHttp(['--root', root])).url);
  expect(freshet(['--port', port], { cwd: root })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--port'),
  });
  expect(freshet(['server', '--sse', '--port', '8080']).stderr).toContain('http://127.0.0.1:8080/mcp');
});

test('clients share one workspace, but not what they have read, and no command sees the token', async () => {
  const disk = folder({ a: 'one', 'context.yaml': yaml({ tools: [script('env', 'console.log(process.env)')] }) });
  const { url } = await serveHttp(['--root', disk.root]);
  const [first, second, third] = await Promise.all(CLIENTS.map((kind) => connect(kind, [], { url })));
  for (const { text } of [first, second]) await text('read_file', { path: 'a' });
  await second.text('write_file', { path: 'a', content: 'two' });
  expect(await first.text('write_file', { path: 'a', content: 'three' })).toContain('has changed since');
  expect(await third.text('changes')).toContain('modified a (operation ');
  expect(await third.text('write_file', { path: 'a', content: '' })).toContain('Read it before');
  expect(await third.text('undo')).toContain('pass the operation');
  const env = await first.text('env');
  expect([env.includes('FRESHET_HOME'), env.includes(TOKEN)]).toEqual([true, false]);
});

test("clients with no session cannot overwrite each other's edits", async () => {
  const disk = folder({ 'a.py': 'def f():\n    return 1\ndef g():\n    return 0\n' });
  const { url } = await serveHttp(['--root', disk.root]);
  const [slow, quick] = await Promise.all([0, 1].map(() => connect('2026', [], { url })));
  const replace = ({ text }, value, version) =>
    text('replace_symbol', { symbol: 'f', part: 'body', code: `return ${value}`, version, check: false });
  const versionIn = (reply) => /version (\w{8})/.exec(reply)[1];
  await slow.text('read_symbol', { symbol: 'f' });
  await replace(quick, 3, versionIn(await replace(quick, 2)));
  await quick.text('read_file', { path: 'a.py' });
  const other = await slow.text('replace_symbol', { symbol: 'g', part: 'body', code: 'return 9', check: false });
  expect(await replace(slow, 4, versionIn(other))).toContain('has changed');
  const refusal = await replace(slow, 4);
  expect(refusal).toMatch(/pass its version.*return 3/s);
  expect(await slow.text('write_file', { path: 'a.py', content: '' })).toContain('pass its version');
  expect(readFileSync(disk.at('a.py'), 'utf8')).toContain('return 3');
  await replace(slow, 4, versionIn(refusal));
  expect(readFileSync(disk.at('a.py'), 'utf8')).toContain('return 4');
});

test('a call that arrives after its own cancellation is not run', async () => {
  const disk = folder({ 'context.yaml': yaml({ tools: [script('mark', "require('fs').writeFileSync('ran', '')")] }) });
  const { url } = await serveHttp(['--root', disk.root]);
  const headers = { ...HEADERS, authorization: `Bearer ${TOKEN}` };
  const post = (message) =>
    fetch(url, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', ...message }) });
  headers['mcp-session-id'] = (await post(INITIALIZE)).headers.get('mcp-session-id');
  const mark = async (id) => (await post({ id, method: 'tools/call', params: { name: 'mark' } })).text();
  await post({ method: 'notifications/cancelled', params: { requestId: 2 } });
  expect(await mark(2)).toContain('cancelled');
  expect(existsSync(disk.at('ran'))).toBe(false);
  await mark(3);
  expect(existsSync(disk.at('ran'))).toBe(true);
});

test.each(CLIENTS)('a %s client gets progress and can cancel, and a shutdown lets its call end', async (kind) => {
  const hang = script('hang', "require('fs').writeFileSync('pid', `${process.pid}`); setInterval(() => {}, 1000)");
  const slow = script('slow', "require('fs').writeFileSync('begun', ''); setTimeout(() => console.log('done'), 500)");
  const disk = folder({ 'context.yaml': yaml({ tools: [hang, slow] }) });
  const { url, stop } = await serveHttp(['--root', disk.root]);
  const { call, text } = await connect(kind, [], { url });
  const controller = new AbortController();
  const onprogress = () => existsSync(disk.at('pid')) && controller.abort();
  await expect(call('hang', {}, { signal: controller.signal, onprogress })).rejects.toThrow();
  await vi.waitFor(() => expect(() => process.kill(Number(readFileSync(disk.at('pid'))), 0)).toThrow(), 10_000);
  const reply = text('slow');
  await vi.waitFor(() => statSync(disk.at('begun')), 10_000);
  expect(await stop()).toEqual([0, null]);
  expect(await reply).toContain('done');
});

test('a session ends when idle for long or when its place is needed, but not while it listens', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const sessions = new Sessions(() => new McpServer({ name: 'test', version: '1' }));
  const send = (id, body, ended = Promise.resolve()) =>
    sessions.answer(
      new Request('http://localhost/mcp', { method: 'POST', headers: { ...HEADERS, 'mcp-session-id': id } }),
      body,
      ended,
    );
  const begin = async () => {
    const { headers } = await sessions.answer(
      new Request('http://localhost/mcp', { method: 'POST', headers: HEADERS }),
      INITIALIZE,
    );
    return headers.get('mcp-session-id');
  };
  const ping = async (id, ended) => (await send(id, { jsonrpc: '2.0', id: 2, method: 'ping' }, ended)).status;
  const [busy, idle] = [await begin(), await begin()];
  await ping(busy, new Promise(() => {}));
  await vi.advanceTimersByTimeAsync(31 * 60_000);
  const oldest = await begin();
  expect([await ping(idle), await ping(oldest)]).toEqual([404, 200]);
  for (let more = 0; more < 256; more++) await begin();
  expect([await ping(busy), await ping(oldest)]).toEqual([200, 404]);
  await sessions.close();
});
