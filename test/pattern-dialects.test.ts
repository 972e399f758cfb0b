import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from './support/sandbox.ts';

const TEXT = `port
List<port>
export a|b
a || b
abab abbc color aa
foo(1) foo() f(a)(b)
if (x) i++ + 1
name?: a?.b
string | null
| cell |
x => </div> {0}
42 [7] https://a
split('|')
`;

function grep(box, ...args) {
  const { stdout } = spawnSync('grep', ['-n', ...args, box.at('f')], { encoding: 'utf8' });
  return stdout.match(/^\d+/gm)?.map(Number) ?? [];
}

async function lines(box, pattern) {
  const { results } = await box.data('search_text', { pattern, regex: true, case: 'sensitive' });
  return results.map(({ line }) => line);
}

const patterns = (text) => text.split(/\s{2,}/);

test.each(
  patterns(
    String.raw`\<port\>  \<port  port\>  a\|b  foo()\|color  \(ab\)\1  \(ab\)*c  \(a\|x\)b  [ab]\{4\}  [0-9]\+  \w\+c  'a'\|'b'`,
  ),
)("%s is refused, with a spelling for grep's meaning and one for the signs", async (pattern) => {
  const box = sandbox({ f: TEXT });
  const { text, isError } = await box.call('replace_text', { path: 'f', pattern, replacement: 'gate', regex: true });
  expect([isError, readFileSync(box.at('f'), 'utf8')]).toEqual([true, TEXT]);
  const [, asInGrep, asSigns] = /meaning, write (.*) and to match the signs themselves, write (.*)/.exec(text);
  expect(await lines(box, asInGrep)).toEqual(grep(box, '-e', pattern));
  if (!pattern.includes('\\1')) expect(await lines(box, asSigns)).toEqual(grep(box, '-P', '-e', pattern));
  for (const [tool, args] of [
    ['search_text', { pattern, regex: true }],
    ['find_symbol', { query: pattern, regex: true }],
    ['search_files', { query: `regex:"${pattern}"` }],
    ['search_files', { query: `wfn:regex:content:"${pattern}"` }],
  ])
    expect(await box.text(tool, args)).toContain("For grep's meaning");
});

test.each(
  patterns(String.raw`a \|\| b  foo\(  foo\(\)  foo\(1\)  foo\(.*\)  f\(a\)\(b\)  if \(x\)  \((\w+)\)  i\+\+  \+ 1  name\?:  a\?\.b
    string \| null  ^\| cell \|$  (a\|b|port)  List\<port\>  =\>  \</div\>  \{0\}  \[7]  a[|]b
    \(.*\)  \([^)]*\)  \(\w*\)  \(x\)  \(a\)\(b\)  \w\?\.  name\?  \w\+\+  \(*1\)*  \s\+\s  split\('\|'\)`),
)('%s can only mean the signs', async (pattern) => {
  const box = sandbox({ f: TEXT });
  expect(grep(box, '-P', '-e', pattern)).not.toEqual([]);
  expect(await lines(box, pattern)).toEqual(grep(box, '-P', '-e', pattern));
});

test.each(patterns(String.raw`\(port\)  a\{2\}  ab\+c  colou\?r  https\?://`))(
  '%s finds nothing as signs, and gets a hint',
  async (pattern) => {
    const box = sandbox({ f: TEXT });
    expect(await box.text('search_text', { pattern, regex: true })).toContain('It is no operator, as in grep.');
    expect(await box.text('replace_text', { path: 'f', pattern, replacement: '', regex: true })).toContain(
      'as in grep',
    );
  },
);

test.each(
  patterns(String.raw`[[:alpha:]]  [:digit:]  [^[:space:]x]  [[:<:]]a  \Aport  port\z  a\hb  \e  \b{start}port  \ya  [\h]  \pL  \x{41}
    [a-z&&[^b]]  [\w--\d]  [[a-c][x-z]]  [\w--[0-9]]  (?P<n>a)  a{,2}  [^]]  []a]  string[]  a\1  \Qa\E  \u{41}{`),
)('%s of another dialect gets a message', async (pattern) => {
  expect(await sandbox({ f: TEXT }).text('search_text', { pattern, regex: true })).toContain('dialect has no');
});

test("a replacement that refers to a group of sed's is refused", async () => {
  const box = sandbox({ f: TEXT });
  const text = await box.text('replace_text', { path: 'f', pattern: '\\(.*\\)', replacement: '\\1', regex: true });
  expect(text).toContain('write $1, and (…) in the pattern');
  expect(readFileSync(box.at('f'), 'utf8')).toBe(TEXT);
});

const NAMES = 'a.ts a.tsx a.js a.c a.h Makefile v1.md v22.md vx.md src/b.ts lib/b.ts doc/b.ts'.split(' ');

test.each(
  '*.{ts,tsx} !*.{ts,tsx} *.{ts} *.[ch] !*.[ch] *.[jt]s {src,lib}/*.ts v[0-9].md v[!0-9]*.md [Mm]akefile a.{[ch],js} v[0-9][0-9]*'.split(
    ' ',
  ),
)('the name query %s finds what the glob does in ripgrep', async (glob) => {
  const box = sandbox(NAMES);
  const { stdout } = spawnSync('rg', ['--files', '--no-ignore', '-g', glob, '.'], { cwd: box.root, encoding: 'utf8' });
  expect(await box.find(`file: ${glob}`)).toEqual(stdout.trim().replaceAll('./', '').split('\n').sort());
});

test.each([
  ['[id].tsx', '[id].tsx'],
  ['app/[slug]/*', 'app/[slug]/page'],
  ['*[...all]*', '[...all].ts'],
  ['"*[id]*"', '[id].tsx'],
  ['(auth)', '(auth)'],
  ['copy (my own)', 'copy (my own)'],
  ['"{x,y}"', '{x,y}'],
  ['ext:{c,{h,hpp}}', 'a.c a.h'],
  ['ext:[ch]', 'a.c a.h'],
  ['parent:{app,no}/"[slug]"', 'app/[slug]/page'],
  ['content:{x,y}', 'grid.tsx'],
])('brackets in %s', async (query, expected) => {
  const box = sandbox([
    '[id].tsx',
    'app/[slug]/page',
    '[...all].ts',
    '(auth)/',
    'copy (my own)',
    '{x,y}',
    'a.c',
    'a.h',
  ]);
  box.write('grid.tsx', '{x,y}');
  expect((await box.find(query)).join(' ')).toBe(expected);
});

test.each(
  patterns(
    String.raw`*.(ts|js)  !(a|b)  (a b)|c  *.{ts, js}  *.{ts|js}  !*.ts,*.js  a\|b  \<a\>  regex:\<data  regex:a\|b  *[id]*  v{1..3}`,
  ),
)('the name query %s gets a message', async (query) => {
  expect(await sandbox(NAMES).call('search_files', { query })).toMatchObject({
    isError: true,
    text: expect.stringContaining('At column'),
  });
});

test('\\b and \\w do not misread a word beyond ASCII in silence', async () => {
  const box = sandbox({ f: 'café = 1\n使用caf函数\n' });
  const search = (pattern) => box.text('search_text', { pattern, regex: true });
  for (const pattern of ['\\bcafé\\b', '\\b(мир)', '^\\w+ = 1'])
    expect(await search(pattern)).toContain('know only ASCII');
  const replace = (pattern) => box.text('replace_text', { path: 'f', pattern, replacement: 'X', regex: true });
  expect(await replace('\\bcaf\\b')).toContain('f:1 is only a part of a word');
  expect(await replace('\\bcafé\\b|(?<=用)\\w+')).toContain('know only ASCII');
  expect(readFileSync(box.at('f'), 'utf8')).toBe('café = 1\n使用X函数\n');
});
