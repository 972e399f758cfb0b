import { expect, test } from 'vitest';
import { freshet } from './support/built.ts';
import { document, echo, prompt, yaml } from './support/config.ts';
import { folder } from './support/sandbox.ts';

const clientInfo = { name: 'test', version: '1' };
const opening = (capabilities = {}) => [
  { id: 'first', method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities, clientInfo } },
  { method: 'notifications/initialized' },
];
const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': clientInfo,
  'io.modelcontextprotocol/clientCapabilities': {},
};
const CONFIG = yaml({
  tools: [echo('say'), { id: 'slow', description: '', commands: [{ cmd: 'sleep', args: ['60'] }] }],
  prompts: [prompt('hello')],
  documents: [document('a.md', { type: 'text', content: 'words' })],
});
const call = (name) => ({ id: name, method: 'tools/call', params: { name } });

/** Sends all at once, with no line break at the end, and closes the input. */
function exchange(messages, args = ['-c', folder({ 'context.yaml': CONFIG }).root], cwd = undefined) {
  const input = messages.map((message) => JSON.stringify({ jsonrpc: '2.0', ...message })).join('\n');
  const started = performance.now();
  const { stdout, status } = freshet(['server', ...args], { input, cwd });
  expect(status).toBe(0);
  const replies = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ method }) => !method);
  return { replies, took: performance.now() - started };
}

test.each(['2025', '2026'])('every request that was read is answered, in the protocol of %s', (era) => {
  const requests = [
    ...['tools/list', 'prompts/list', 'resources/list'].map((method) => ({ id: method, method })),
    { id: 'prompt', method: 'prompts/get', params: { name: 'hello' } },
    call('say'),
  ];
  const messages =
    era === '2025'
      ? [...opening(), ...requests]
      : requests.map((one) => ({ ...one, params: { ...one.params, _meta } }));
  const answered = exchange(messages).replies.filter(({ result }) => result && !result.isError);
  expect(answered.map(({ id }) => id).sort()).toEqual(messages.flatMap(({ id }) => id ?? []).sort());
});

test('a call that outlasts the grace period gets one error', () => {
  const { replies, took } = exchange([...opening(), call('slow')]);
  expect(replies.slice(1)).toMatchObject([
    { id: 'slow', result: { isError: true, content: [{ text: 'The server shut down.' }] } },
  ]);
  expect(took).toBeLessThan(9500);
});

test('nothing waits for a cancelled call, or for the roots of a client that has gone', () => {
  const cancel = { method: 'notifications/cancelled', params: { requestId: 'slow' } };
  expect(exchange([...opening(), call('slow'), cancel]).took).toBeLessThan(5000);
  const { replies, took } = exchange([...opening({ roots: {} }), call('status')], [], '/');
  expect(replies.at(-1)).toMatchObject({ id: 'status', result: {} });
  expect(took).toBeLessThan(5000);
});
