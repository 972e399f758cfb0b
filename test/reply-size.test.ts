import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fits, REPLY_LIMIT, sizeOf } from '../src/base/reply-size.ts';
import { withinLimit } from '../src/tools/cut-reply.ts';
import { connect } from './support/built.ts';
import { folder, sandbox } from './support/sandbox.ts';

const CHINESE = '获取用户的名称和地址';
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const DOCUMENTS = [{ description: 'All', outputPath: 'all.md', sources: [{ type: 'file', sourcePaths: ['big.txt'] }] }];

/** A bound that needs no tokenizer: a token for each byte beyond ASCII, and for every two within. */
function expectBounded({ text, data }, sendsData, name) {
  const sent = text + (sendsData ? JSON.stringify(data) : '');
  const ascii = sent.replace(/[^\0-\x7f]/g, '').length;
  expect(Buffer.byteLength(sent) - ascii / 2, name).toBeLessThan(25_000);
  expect(sent.length, name).toBeLessThan(REPLY_LIMIT);
}

test('ordinary code has most of the room, and dense text less', () => {
  const room = (text) => (REPLY_LIMIT * text.length) / sizeOf(text);
  expect(room(readFileSync(new URL('../src/tools/toolbox.ts', import.meta.url), 'utf8'))).toBeGreaterThan(34_000);
  expect(room(times(99, (at) => createHash('sha512').update(`${at}`).digest('base64')).join(''))).toBeLessThan(29_000);
  expect([room(CHINESE), room('😀😀😀')]).toEqual([8000, 12_000]);
});

test('any reply can be cut to fit, and then says so', () => {
  const long = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(5000)).map(([text, count]) => text.repeat(count));
  fc.assert(
    fc.property(long, long, fc.nat(3000), (text, diff, count) => {
      const limits = { replyLimit: REPLY_LIMIT, sendsData: true };
      const data = { operation: '1', diff, files: times(count, (at) => ({ path: `${CHINESE}${at}` })) };
      const reply = withinLimit({ text: `${text}\n[The end]`, data }, limits);
      expect(fits(reply, limits)).toBe(true);
      expect(reply.text).toMatch(reply.text.startsWith(text) ? /\[The end]$/ : /left out].*\[The end]$/s);
      expect([reply.data.operation, reply.data.cut?.files ?? reply.data.files.length]).toEqual(['1', count]);
    }),
    { numRuns: 30 },
  );
});

test('a server with --json counts its structured content', async () => {
  const { call } = await connect('2025', ['--json', '--root', folder({ a: `${CHINESE}\n`.repeat(3600) }).root]);
  const { content, structuredContent } = await call('read_file', { path: 'a' });
  expect(structuredContent.end_line).toBeGreaterThan(200);
  expectBounded({ text: content[0].text, data: structuredContent }, true);
});

describe.each([false, true])('with typed data: %s', (sendsData) => {
  test.each([
    ['lines of Chinese', `${CHINESE}\n`.repeat(3600)],
    ['one line of Chinese', CHINESE.repeat(3600)],
    ['emoji', `a${'😀'.repeat(20_000)}\r\nend\r\n`],
    ['escapes', '"\\\x01\t\n'.repeat(8000)],
  ])('pages of %s are bounded, and join', async (_, contents) => {
    const box = sandbox({ 'big.txt': contents, 'context.yaml': JSON.stringify({ documents: DOCUMENTS }) });
    const joined = async (name, args) => {
      let all = '';
      for (let next = []; next; ) {
        const reply = await box.call(name, { ...args, ...Object.fromEntries(next) }, { sendsData });
        expectBounded(reply, sendsData, name);
        all += reply.data.text;
        const hint = /next page: (.*)]$/.exec(reply.text)?.[1];
        next = hint?.split(', ').map((pair) => pair.split('='));
      }
      return all;
    };
    expect(await joined('read_file', { path: 'big.txt' })).toBe(contents);
    expect(await joined('context-get', { path: 'all.md' })).toBe(
      (await box.data('context-get', { path: 'all.md' })).text,
    );
  });

  test('pages of a list are bounded, and join', async () => {
    const box = sandbox({ a: `${CHINESE.repeat(20)}\n`.repeat(300) });
    const lines = [];
    for (let offset = 0; offset !== null; ) {
      const reply = await box.call('search_text', { pattern: '用户', offset }, { sendsData });
      expectBounded(reply, sendsData);
      lines.push(...reply.data.results.map((row) => row.line));
      offset = reply.data.next_offset;
    }
    expect(lines).toEqual(times(300, (at) => at + 1));
  });

  test('no tool goes over the limit', async () => {
    const long = CHINESE.repeat(4000);
    const members = times(900, (at) => `  ${CHINESE}${at}(): number { return shared('${CHINESE}'); }\n`).join('');
    const print = { cmd: process.execPath, args: ['-p', `'${CHINESE}'.repeat(9000)`] };
    const box = sandbox({
      ...Object.fromEntries(times(300, (at) => [`many/${CHINESE.repeat(4)}${at}.json`, '"old"'])),
      'big.ts': `function shared(text: string): number { return 1; }\nexport class Big {\n${members}}\n`,
      'big.txt': long,
      'context.yaml': JSON.stringify({
        documents: [
          ...DOCUMENTS,
          ...times(99, (at) => ({ description: CHINESE.repeat(20), outputPath: `${at}.md`, sources: [] })),
        ],
        tools: [{ id: 'flood', description: 'Prints much', type: 'run', commands: [print, print] }],
        ...Object.fromEntries(times(30, (at) => [CHINESE.repeat(60) + at, 1])),
      }),
    });
    const replacement = { pattern: 'old', replacement: CHINESE, files: 'ext:json' };
    const large = {
      search_files: { query: 'ext:json', max_results: 999 },
      search_text: { pattern: '用户', context: 50, path: 'big.ts' },
      outline: { target: 'big.ts' },
      read_file: { path: 'big.txt' },
      read_symbol: { symbol: 'Big' },
      find_references: { symbol: 'shared', max_results: 999 },
      replace_text: { ...replacement, dry_run: true, check: false },
      write_file: { path: 'new.txt', content: long, dry_run: true, check: false },
      'context-get': { path: 'all.md' },
      context: {},
      status: {},
      flood: {},
    };
    const names = (await box.toolbox.list()).map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(Object.keys(large)));
    for (const name of names) {
      const reply = await box.call(name, large[name] ?? {}, { sendsData });
      if (name in large) expect(reply.isError, reply.text.slice(0, 300)).toBeFalsy();
      expectBounded(reply, sendsData, name);
      expectBounded(await box.call(name, { [long]: long }, { sendsData }), sendsData, name);
    }
  }, 120_000);
});
