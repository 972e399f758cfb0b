import { chmodSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UserError } from '../src/base/errors.ts';
import { localTime } from '../src/base/text.ts';
import { compileQuery } from '../src/search/query/compile.ts';
import { parseDates } from '../src/search/query/dates.ts';
import { sandbox } from './support/sandbox.ts';

/** Runs each query on one tree. What it must find is a list with commas. */
function queries(files, cases, prepare) {
  test.each(Object.entries(cases))('%s', async (query, expected) => {
    const box = sandbox(files);
    prepare?.(box);
    expect(await box.find(query.replaceAll('ROOT', box.root))).toEqual(expected ? expected.split(', ').sort() : []);
  });
}

describe('operators', () => {
  queries(['tax.pdf', 'tax.csv', 'old.pdf', 'new tax.txt', '!notes', 'a|b', 'app.js', 'app.ts'], {
    'tax pdf|csv': 'tax.pdf, tax.csv',
    'tax pdf | csv': 'tax.pdf, tax.csv',
    '<tax pdf>|app.js': 'tax.pdf, app.js',
    '!tax|new .': 'old.pdf, new tax.txt, app.js, app.ts',
    '!<tax|app> .': 'old.pdf',
    '!!old': 'old.pdf',
    'not:tax pdf': 'old.pdf',
    '"new tax"': 'new tax.txt',
    'w" "t': 'new tax.txt',
    '"!notes"': '!notes',
    '"a|b"': 'a|b',
    'a&vert:b': 'a|b',
    'new&sp:tax': 'new tax.txt',
    '#97:#x70:p': 'app.js, app.ts',
    'app.<js|ts>': 'app.js, app.ts',
    '<old|tax>.pdf': 'old.pdf, tax.pdf',
    'ext:<js|csv>': 'app.js, tax.csv',
    '<tax pdf': 'tax.pdf',
    '"new ta': 'new tax.txt',
    'tax OR app': '',
    'count:2 .': 'app.js, app.ts',
    'filelist:app.js|tax.pdf|tax': 'app.js, tax.pdf',
  });
});

describe('terms and modifiers', () => {
  queries(['port', 'report.md', 'Portal/', 'v1.md', 'v10.md', 'résumé', 'my-port_x', 'a*b', 'x:y', '.env'], {
    port: 'port, report.md, Portal, my-port_x',
    'port*': 'port, Portal',
    '"port*"': 'port, Portal',
    'v?.md': 'v1.md',
    RESUME: 'résumé',
    'diacritics:resume': '',
    'diacritics:RÉSUMÉ': 'résumé',
    'case:Port': 'Portal',
    'case:nocase:Portal': 'Portal',
    'case:<Port|V1>': 'Portal',
    'folder:': 'Portal',
    'not:file:': 'Portal',
    'folder:not:v1': 'Portal',
    'folder:<!v1>': 'Portal',
    'file:port*': 'port',
    'exact:port': 'port',
    'wfn:PORT': 'port',
    'ww:port': 'port, my-port_x',
    'prefix:port': 'port, Portal, my-port_x',
    'suffix:port': 'port, report.md, my-port_x',
    'nowildcards:a*b': 'a*b',
    'wildcards:port': 'port',
    'ascii:v10': 'v10.md',
    'ignorepunc:myportx': 'my-port_x',
    'ignorews:"re port"': 'report.md',
    'regex:^v\\d\\.': 'v1.md',
    'regex:^(v10|re)[.p]': 'v10.md, report.md',
    'regex:(?<!re)port$': 'port',
    'case:regex:^P': 'Portal',
    'regex:^resume$': 'résumé',
    'startwith:v1': 'v1.md, v10.md',
    'endwith:0.md': 'v10.md',
    'stem:port': 'port, report.md, Portal, my-port_x',
    'exact:stem:v1': 'v1.md',
    'len:6': 'Portal, v10.md, résumé',
    'ext:MD;.env': 'report.md, v1.md, v10.md, .env',
    'ext: port': 'port, my-port_x',
    'x:y': 'x:y',
    'attrib:H': '.env',
  });
});

describe('paths and structure', () => {
  const files = [
    'app/src/a.ts',
    'app/src/deep/b.ts',
    'app2/src/c.ts',
    'dist/d.js',
    'distant.md',
    'My Work/e.md',
    'void/',
  ];
  queries(files, {
    'src/a': 'app/src/a.ts',
    'src\\a': 'app/src/a.ts',
    'pp/src/de': 'app/src/deep, app/src/deep/b.ts',
    'src/*.ts': 'app/src/a.ts, app2/src/c.ts',
    'app/**/*.ts': 'app/src/a.ts, app/src/deep/b.ts',
    '**/*.js': 'dist/d.js',
    'app*/src/*.ts': 'app/src/a.ts, app2/src/c.ts',
    'app/**.ts': 'app/src/a.ts, app/src/deep/b.ts',
    'deep/**': 'app/src/deep/b.ts',
    './*.md': 'distant.md',
    './src/': '',
    '!\\dist\\ d file:': 'distant.md, My Work/e.md',
    '!/app/ ext:ts': 'app2/src/c.ts',
    'ROOT/app/ file:': 'app/src/a.ts, app/src/deep/b.ts',
    'ROOT/app file:': 'app/src/a.ts, app/src/deep/b.ts, app2/src/c.ts',
    'ROOT/*.md': 'distant.md',
    'path:project': '',
    'path:deep': 'app/src/deep, app/src/deep/b.ts',
    'exact:app/src': 'app/src',
    'path:regex:^app2/.*ts$': 'app2/src/c.ts',
    'parent:app/src': 'app/src/a.ts, app/src/deep',
    'parent:"ROOT/My Work/"': 'My Work/e.md',
    'parent:. file:': 'distant.md',
    'ancestor:app file:': 'app/src/a.ts, app/src/deep/b.ts',
    'parent-name:src ext:ts': 'app/src/a.ts, app2/src/c.ts',
    'ancestor-name:src b.': 'app/src/deep/b.ts',
    'root: d': 'dist, distant.md, void',
    'depth:>2': 'app/src/deep/b.ts',
    'child:*.js': 'dist',
    'child-count:2': 'app/src',
    'childfoldercount:1 childfilecount:0': 'app, app2',
    'empty:': 'void',
    'empty:x': '',
    'dupe:': 'app/src, app2/src',
  });
});

describe('sizes, dates, attributes and duplicates', () => {
  const prepare = (box) => {
    for (const [name, size] of Object.entries({ k: 1024, k2: 1024, 'm.mp3': 2.5 * 2 ** 20, 'm.zip': 5 * 2 ** 30 })) {
      truncateSync(box.at(name), size);
    }
    for (const name of ['k', 'k2']) utimesSync(box.at(name), new Date(2020, 0), new Date(2025, 2, 9, 14, 30));
    chmodSync(box.at('k2'), 0o444);
    symlinkSync('k', box.at('link'));
  };
  const cases = {
    'size:0': 'zero',
    'size:empty': 'zero',
    'size:tiny': 'k, k2, link',
    'size:large': 'm.mp3',
    'size:2mb': 'm.mp3',
    'size:=2mb': '',
    'size:>4gb': 'm.zip',
    'size:<1kb': 'zero, link',
    '<size:<=1kb size:>=1KB>': 'k, k2',
    'size:1kb..3mb': 'k, k2, m.mp3',
    'size:1000-1024': 'k, k2',
    'size:..0': 'zero',
    'size:!=1024 size:<1mb': 'zero, link',
    'size:unknown': 'folder',
    'dm:2025-03': 'k, k2',
    'dm:20250309T1430': 'k, k2',
    'dm:<2025-03-10': 'k, k2',
    'dm:>2025-03 k': 'link',
    'dm:2025-03-01-2025-03-09': 'k, k2',
    'dm:<2024|2025>': 'k, k2',
    'dm:last5mins m': 'm.mp3, m.zip',
    'da:2020': 'k, k2',
    'dc:<2021': '',
    'attrib:R': 'k2',
    'attrib:L': 'link',
    'attrib:d': 'folder',
    'sizedupe:': 'k, k2',
    'dupe:size;dm': 'k, k2',
    'namepartdupe: audio:': 'm.mp3',
    'zip:': 'm.zip',
  };
  queries(['zero', 'k', 'k2', 'm.mp3', 'm.zip', 'folder/'], cases, prepare);
});

test.each([
  ['today', '2025-03-12 00:00:00', '2025-03-13 00:00:00'],
  ['lastweek', '2025-03-03 00:00:00', '2025-03-10 00:00:00'],
  ['thisweek', '2025-03-10 00:00:00', '2025-03-17 00:00:00'],
  ['pastweek', '2025-03-05 10:00:00', '2025-03-12 10:00:00'],
  ['last90mins', '2025-03-12 08:30:00', '2025-03-12 10:00:00'],
  ['next2days', '2025-03-12 10:00:00', '2025-03-14 10:00:00'],
  ['prevmonth', '2025-02-01 00:00:00', '2025-03-01 00:00:00'],
  ['fri', '2025-03-14 00:00:00', '2025-03-15 00:00:00'],
  ['December', '2025-12-01 00:00:00', '2026-01-01 00:00:00'],
  ['3/2024', '2024-03-01 00:00:00', '2024-04-01 00:00:00'],
  ['25/3/2024', '2024-03-25 00:00:00', '2024-03-26 00:00:00'],
  ['2023-2024', '2023-01-01 00:00:00', '2025-01-01 00:00:00'],
])('on a Wednesday, %s is from %s to %s', (text, from, below) => {
  const range = parseDates(text, new Date(2025, 2, 12, 10));
  expect([localTime(range.from), localTime(range.below)]).toEqual([from, below]);
});

describe('a malformed query', () => {
  test('gets a mark under the place', () => {
    expect(() => compileQuery('a size:>1xb')).toThrow(
      /Cannot read "1xb".*\nAt column 8 of the query:\n {2}a size:>1xb\n {9}\^$/,
    );
  });

  test.each([
    ['a |', /"\|" needs a term after it.\nAt column 3/],
    ['| a', /needs a term before/],
    ['a !', /"!" needs a term/],
    ['a > b', /closes no group/],
    ['<>', /empty/],
    ['regex:(a', /Invalid regular expression: Unterminated group/],
    ['dm:9/3/2025', /ambiguous. Write 2025-03-09 or 2025-09-03/],
    ['dm:2025-02-30', /Cannot read/],
    ['size:5..1', /ends before it begins/],
    ['parent:', /needs a value/],
    ['artist:abba', /artist: is not supported/],
    ['runcount:>1', /runcount: is not supported/],
    ['attrib:S', /only Windows/],
    ['sort:colour', /sort: takes/],
    ['<'.repeat(100), /nests deeper/],
    ['<a|b>'.repeat(40), /more than 2000 terms/],
    ['a'.repeat(40_000), /longer than/],
    ['?'.repeat(30_000), /longer than 4096/],
  ])('%#', (query, message) => expect(() => compileQuery(query)).toThrow(message));

  test('never causes anything but a message', async () => {
    const box = sandbox(['a/b.c', 'é']);
    const pieces = '< > | ! " * ? ** / \\ .. - = ( [ a é 1 1kb 2025 #1114112: last99999999years ./'.split(' ');
    const words =
      'size dm regex path case ww exact not ext parent ancestor child dupe empty count sort stem filelist len';
    const piece = fc.constantFrom(' ', ' ', '\ud800', ...pieces, ...words.split(' ').map((word) => `${word}:`));
    const check = async (parts) => {
      try {
        compileQuery(parts.join(''));
      } catch (error) {
        return error instanceof UserError && /At column \d+ /.test(error.message);
      }
      return !(await box.call('search_files', { query: parts.join('') })).isError;
    };
    await fc.assert(fc.asyncProperty(fc.array(piece, { maxLength: 8 }), check), { numRuns: 5000 });
  });
});

test('wildcards cannot be made to backtrack', async () => {
  const box = sandbox([`${'a'.repeat(200)}/${'a'.repeat(200)}`]);
  expect(await box.find(`${'*a'.repeat(50)}*b*a|/${'**a'.repeat(50)}**b`)).toEqual([]);
});
