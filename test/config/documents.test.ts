import { existsSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { Validator } from '@cfworker/json-schema';
import { load as parse } from 'js-yaml';
import { describe, expect, test, vi } from 'vitest';
import { freshet } from '../support/built.ts';
import { document, project, yaml } from '../support/config.ts';
import { serve } from '../support/http.ts';
import { folder } from '../support/sandbox.ts';

const withSources = (files, ...sources) => project({ documents: [document('d.md', ...sources)] }, files);
const pathsIn = (text) => [...text.matchAll(/^(?:### {2}Path: `|## Diff for )([^`\n]+)/gm)].map((match) => match[1]);

test('a document has the layout that CTX users know', async () => {
  const sources = [
    { type: 'text', content: 'Be brief.', tags: ['b'] },
    { type: 'file', description: 'Code', sourcePaths: ['${ROOT_PATH}/README.md', 'src', 'gone'], filePattern: '*.ts' },
    {
      type: 'tree',
      sourcePaths: 'src',
      maxDepth: 1,
      showSize: true,
      showCharCount: true,
      dirContext: { 'src/a': 'First' },
    },
  ];
  const files = { 'README.md': '```sh\nrun\n```\n', 'src/x.ts': 'é', 'src/a/b/deep.md': 'abc' };
  const box = project({ documents: [{ ...document('d.md', ...sources), description: 'Title', tags: ['a'] }] }, files);
  expect((await box.read('d.md')).replace(box.root, 'ROOT').replaceAll('`', "'")).toBe(`# Title

<DOCUMENT_TAGS>a, b</DOCUMENT_TAGS>

<INSTRUCTION>
Be brief.
</INSTRUCTION>

${'-'.repeat(60)}

_SOURCE: Code_

## Code

'''
// Structure of documents
├── src/
│   └── x.ts
└── README.md
'''

###  Path: 'README.md'

''''md
'''sh
run
'''
''''

###  Path: 'src/x.ts'

'''ts
é
'''

> Left out: ROOT/gone does not exist.

'''
└── src/ [5 B, 4 chars]
    ├── a/ [3 B, 3 chars] # First
    │   └── b/ [3 B, 3 chars]
    └── x.ts [2 B, 1 chars]
'''
`);
});

test.each([
  [{}, 'a.ts big.md lib/b.ts lib/deep/c.ts node_modules/m.ts old.md'],
  [{ filePattern: ['*.{ts,js}'], notPath: ['node_modules', '/deep/'] }, 'a.ts lib/b.ts'],
  [{ filePattern: '/^[A-B]\\./i', excludePatterns: ['lib\\'] }, 'a.ts'],
  [{ path: 'lib', maxFiles: 1 }, 'lib/b.ts'],
  [{ path: 'lib', treeView: { maxDepth: 1 } }, 'lib/b.ts'],
  [{ contains: ['alpha', '/BETA/i'], notContains: 'gamma' }, 'a.ts lib/b.ts'],
  [{ size: ['> 1K', '< 2Ki'] }, 'big.md'],
  [{ date: 'before 3 days ago' }, 'old.md'],
  [{ date: 'since yesterday', filePattern: '*.md' }, 'big.md'],
])('a file source with %j takes %s', async (filters, expected) => {
  const files = {
    'a.ts': 'alpha',
    'lib/b.ts': 'beta',
    'lib/deep/c.ts': 'beta gamma',
    'big.md': 'x'.repeat(1001),
    'old.md': '',
    '.hidden/d.ts': '',
    'node_modules/m.ts': '',
    'logo.png': '\0',
    Makefile: '',
  };
  const box = withSources(Object.fromEntries(Object.entries(files).map(([path, text]) => [`s/${path}`, text])), {
    type: 'file',
    sourcePaths: 's',
    ...filters,
  });
  utimesSync(box.at('s/old.md'), new Date(2020, 0), new Date(2020, 0));
  expect(pathsIn(await box.read('d.md')).map((path) => path.slice(2))).toEqual(expected.split(' '));
});

test('a read is never stale, and a long document is paged', async () => {
  const box = withSources(['s/'], { type: 'file', sourcePaths: 's' });
  for (let round = 0; round < 30; round++) {
    box.write(`s/${round % 3}.txt`, `round ${round}\n`.repeat(5000));
    expect(await box.read('d.md')).toContain(`round ${round}\n`);
  }
  let whole = '';
  for (let offset = 0; offset !== null; ) {
    const { text, data } = await box.call('context-get', { path: 'ctx://document/d.md', offset });
    expect(text.length).toBeLessThan(40_000);
    whole += data.text;
    offset = data.next_offset;
  }
  expect(whole).toBe(await box.read('d.md'));
});

test('exclude holds for named files and through links, and no link leads out of the roots', async () => {
  const source = { type: 'file', sourcePaths: ['sub', 'sub/a.pem'], maxFiles: 9 };
  const box = project(
    { exclude: { patterns: ['*.pem'] }, documents: [document('d.md', source)] },
    { 'sub/a.pem': 'KEY', 'b.txt': 'fine' },
  );
  symlinkSync('a.pem', box.at('sub/alias.txt'));
  symlinkSync('../b.txt', box.at('sub/b.txt'));
  symlinkSync(folder({ secret: 'KEY' }).at('secret'), box.at('sub/out.txt'));
  expect(pathsIn(await box.read('d.md'))).toEqual(['sub/b.txt']);
});

describe('the sanitizer', () => {
  const sanitized = (modifiers, content, more) =>
    project({ ...more, documents: [{ ...document('d.md', { type: 'text', tag: '', content }), modifiers }] });
  const rules = (...list) => [{ name: 'sanitizer', options: { rules: list } }];

  test.each([
    [{ type: 'keyword', keywords: ['Secret'] }, 'a\nmy SECRET b\nc', 'a\n[REMOVED]\nc'],
    [
      { type: 'keyword', keywords: ['a.b'], removeLines: false, caseSensitive: true, replacement: '$&' },
      'a.b A.B axb',
      '$& A.B axb',
    ],
    [{ type: 'regex', patterns: { '/(id)=\\d+/i': '\\1=?' } }, 'ID=1 id=22', 'ID=? id=?'],
    [
      { type: 'regex', usePatterns: ['email', 'password-field'] },
      'a@b.org db_password: "x y"',
      '[EMAIL_REMOVED] db_[PASSWORD_REMOVED]',
    ],
    [
      { type: 'regex', usePatterns: 'private-key' },
      '-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----.',
      '[PRIVATE_KEY_REMOVED].',
    ],
    [
      { type: 'comment', fileHeaderComment: 'Top', classComment: 'C' },
      ' final class A',
      '// Top\n\n // C\n final class A',
    ],
  ])('applies %j', async (rule, text, expected) => {
    const box = sanitized(['clean'], text, { settings: { modifiers: { clean: rules(rule)[0] } } });
    expect(await box.read('d.md')).toContain(`\n\n${expected}\n\n`);
  });

  test.each([
    [['sanitiser']],
    [['sanitizer']],
    [rules({ type: 'keyword', keyword: ['hunter2'] })],
    [rules({ type: 'regex', usePatterns: ['emial'] })],
    [rules({ type: 'regex', patterns: { '/hunter2\\z/': '' } })],
  ])('fails the document rather than leak, for %j', async (modifiers) => {
    const box = sanitized([], 'hunter2');
    await box.read('d.md');
    box.write(
      'context.yaml',
      yaml({ documents: [{ ...document('d.md', { type: 'text', content: 'hunter2' }), modifiers }] }),
    );
    expect(await box.call('context-get', { path: 'd.md' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('withheld'),
    });
  });

  test('is stopped when its pattern runs away', async () => {
    const box = sanitized(rules({ type: 'regex', patterns: { '/^(a+)+$/': '' } }), `${'a'.repeat(60)}!`);
    expect(await box.read('d.md')).toMatch(/^# d.md\n\n> Left out: .*took too long[^\n]*\n$/);
  });
});

test('git_diff reads each side of each file in its own encoding', async () => {
  const box = project({ documents: [document('d', { type: 'git_diff', commit: 'unstaged' })] });
  const western = (text) => Buffer.from(text, 'latin1');
  box.git('init');
  for (const path of ['é.cs', 'converted.cs']) box.write(path, western('// Préférences\n'));
  box.write('plain.cs', '// 你好\n');
  box.git('add', '.');
  box.write('é.cs', western('// Paramètres\n'));
  box.write('converted.cs', '// Réglages\n');
  box.write('plain.cs', '// 再见\n');
  const text = await box.read('d');
  for (const part of ['b/é.cs', '-// Préférences\n+// Paramètres', '-// Préférences\n+// Réglages', '+// 再见'])
    expect(text).toContain(part);
  expect(text.match(/is a guess: windows-1252/g)).toHaveLength(2);
});

test('git_diff reads each kind of commit', async () => {
  const expected = {
    staged: 'staged.txt',
    unstaged: 'one.txt',
    last: 'my é.txt',
    'last-2': 'my é.txt two.txt',
    'last-10': 'my é.txt one.txt two.txt',
    'last-week': 'my é.txt two.txt',
    'date:2020-05-05': 'one.txt',
    'main-diff': 'my é.txt',
    'tag:v1.0': 'one.txt',
    'since:v1.0': 'my é.txt two.txt',
    'v1.0..main': 'two.txt',
    'HEAD~1:two.txt': 'two.txt',
    stash: 'two.txt',
    'stash:1': '',
    '--output=m': '',
  };
  const documents = Object.keys(expected).map((commit, at) => document(`${at}`, { type: 'git_diff', commit }));
  const llm = document('llm', { type: 'git_diff', commit: 'unstaged', render: 'llm' });
  const box = project({ exclude: { patterns: ['*.pem'] }, documents: [...documents, llm] });
  const commit = (...paths) => {
    for (const path of paths) box.write(path, 'old\n');
    box.git('add', ...paths);
    box.git('commit', '-m', 'next');
  };
  box.git('init', '-b', 'main');
  vi.stubEnv('GIT_COMMITTER_DATE', '2020-05-05T12:00:00');
  commit('one.txt');
  vi.unstubAllEnvs();
  box.git('tag', 'v1.0');
  commit('two.txt', 'key.pem');
  box.git('checkout', '-b', 'work');
  commit('my é.txt');
  box.write('two.txt', 'stashed\n');
  box.git('stash');
  box.write('staged.txt', 'new\n');
  box.git('add', 'staged.txt');
  box.write('one.txt', 'new\n');
  for (const [at, [name, paths]] of Object.entries(expected).entries())
    expect(pathsIn(await box.read(`${at}`)).join(' '), name).toBe(paths);
  expect(await box.read('llm')).toContain(
    '1 added, 1 removed\n\n```diff\n<removed>\nold\n</removed>\n<added>\nnew\n</added>\n```',
  );
  expect(existsSync(box.at('m'))).toBe(false);
});

test('a url source reduces HTML to text, and names the pages that fail', async () => {
  const page = '<html><script>bad()</script><nav>Menu</nav><main><h1>Caf\xe9</h1><p>a_b</p></main></html>';
  const html = [200, { 'content-type': 'text/html; charset=iso-8859-1' }, Buffer.from(page, 'latin1')];
  const { url, requests } = await serve((request) => (request.url === '/' ? html : [404, {}, '']));
  const text = await withSources(
    {},
    { type: 'url', urls: [url, `${url}/gone`], selector: 'main', headers: { A: 'b' } },
  ).read('d.md');
  expect(text).toContain(
    `// URL: ${url}\n# Café\n\na_b\n// END OF URL: ${url}\n\n> Left out: ${url}/gone: The server answered with status 404.`,
  );
  expect(requests[0].headers.a).toBe('b');
});

describe('a github source, against a stand-in for the REST API', () => {
  const entry = (type) => (path, sha) => ({ path, sha, type, mode: type === 'tree' ? '040000' : '100644' });
  const [blob, tree] = [entry('blob'), entry('tree')];
  const trees = {
    'release/1': [blob('README.md', 'b1'), tree('src', 't1'), tree('other', 't3')],
    t1: [blob('a.ts', 'b2'), blob('a.txt', 'b3'), tree('deep', 't2')],
    t2: [blob('b.ts', 'b4')],
    t3: [],
  };
  const all = (sha, prefix = '') =>
    trees[sha].flatMap((item) => [
      { ...item, path: prefix + item.path },
      ...(item.type === 'tree' ? all(item.sha, `${prefix}${item.path}/`) : []),
    ]);
  const read = async (answer) => {
    const server = await serve(answer);
    vi.stubEnv('GITHUB_API_URL', server.url);
    vi.stubEnv('GITHUB_TOKEN', 'token');
    const source = {
      type: 'github',
      repository: 'ann/app',
      branch: 'release/1',
      sourcePaths: ['src', 'README.md'],
      filePattern: '*.ts',
    };
    return { ...server, text: await withSources({}, source).read('d.md') };
  };

  test.each([100, 3])('gets every file when a reply holds %i entries', async (limit) => {
    const { text, requests } = await read(({ url, headers }) => {
      const [, kind, id, recursive] = /^\/repos\/ann\/app\/git\/(\w+)\/([^?]+)(.*)/.exec(url);
      if (kind === 'blobs') return headers.accept.includes('raw') ? `text of ${id}` : '{}';
      const items = recursive ? all(decodeURIComponent(id)) : trees[decodeURIComponent(id)];
      return JSON.stringify({ tree: items.slice(0, limit), truncated: items.length > limit });
    });
    expect(pathsIn(text)).toEqual(['README.md', 'src/a.ts', 'src/deep/b.ts']);
    expect(text).toContain('text of b4');
    expect(
      requests.filter(({ url, headers }) => url.includes('t3') || headers.authorization !== 'Bearer token'),
    ).toEqual([]);
  });

  test.each([
    [[404, {}, '{}'], /has no ann\/app/],
    [[401, {}, '{}'], /refused the token/],
    [
      [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1900000000' }, '{}'],
      /rate limit is used up until 2030/,
    ],
    [[200, {}, '<html>'], /did not answer with a tree/],
  ])('explains %j', async (reply, message) => {
    expect((await read(() => reply)).text).toMatch(message);
  });
});

describe('the commands', () => {
  test('init writes a config that check, generate and the JSON Schema accept', () => {
    const { root: cwd, at } = folder(['src/a.ts']);
    expect(freshet(['check'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('freshet init') });
    freshet(['init'], { cwd });
    expect(freshet(['init'], { cwd }).stderr).toContain('exists already');
    expect(freshet(['check', '-c', '.'], { cwd })).toMatchObject({
      status: 0,
      stdout: '1 tool, 1 prompt, 1 document in 1 file; 0 problems.\n',
    });
    expect(freshet(['generate'], { cwd })).toMatchObject({ status: 0, stdout: 'written .context/structure.md\n' });
    expect(readFileSync(at('.context/structure.md'), 'utf8')).toMatch(/└── a.ts.*File Statistics/s);
    const validator = new Validator(JSON.parse(freshet(['schema']).stdout), '2020-12');
    expect(validator.validate(parse(readFileSync(at('context.yaml'), 'utf8'))).valid).toBe(true);
    expect(
      validator.validate({
        documents: [
          document('d', { type: 'file', sourcePaths: 'a', treeView: false }, { type: 'git_diff', render: 'llm' }),
        ],
      }).valid,
    ).toBe(true);
    expect(validator.validate({ tools: [{ id: 'a' }] }).valid).toBe(false);
  });

  test('check gives file, line and column', () => {
    const { root: cwd } = folder({ 'other.yaml': 'tools:\n  - id: a\n   description: b\n' });
    expect(freshet(['check', '-c', 'other.yaml'], { cwd })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^other.yaml:3:\d+: error: Not valid YAML/),
    });
  });

  test('generate keeps what it must not overwrite, stays in its folder, and does not feed on itself', () => {
    const all = { type: 'file', sourcePaths: '.', filePattern: '*.md' };
    const documents = [
      document('all.md', all),
      { ...document('kept.md'), overwrite: false },
      document('link/x.md'),
      document('${UP}/y.md'),
    ];
    const disk = folder({
      'context.yaml': yaml({ variables: { UP: '..' }, documents }),
      'a.md': '',
      'out/kept.md': 'mine',
      'out/all.md': '',
    });
    symlinkSync('..', disk.at('out/link'));
    const { status, stdout } = freshet(['generate', '-w', 'out'], { cwd: disk.root });
    expect([status, stdout]).toEqual([
      1,
      'failed link/x.md\nfailed ${UP}/y.md\nwritten out/all.md\nkept out/kept.md\n',
    ]);
    expect(pathsIn(readFileSync(disk.at('out/all.md'), 'utf8'))).toEqual(['a.md']);
    expect([
      readFileSync(disk.at('out/kept.md'), 'utf8'),
      existsSync(disk.at('x.md')),
      existsSync(disk.at('y.md')),
    ]).toEqual(['mine', false, false]);
  });
});

test('the sanitizer sees whole files in a diff', async () => {
  const key = (middle) =>
    `-----BEGIN PRIVATE KEY-----\n${'body\n'.repeat(9)}${middle}\n${'body\n'.repeat(9)}-----END PRIVATE KEY-----\n`;
  const rules = [{ type: 'regex', usePatterns: 'private-key', patterns: { '/^TOKEN=.*$/m': '[X]' } }];
  const source = { type: 'git_diff', commit: 'unstaged', modifiers: [{ name: 'sanitizer', options: { rules } }] };
  const box = project({ documents: [document('d', source)] }, { 'key.txt': key('old'), 't.txt': 'a\n' });
  box.git('init');
  box.git('add', '.');
  box.write('key.txt', key('new'));
  box.write('t.txt', 'a\nTOKEN=abc\n');
  const text = await box.read('d');
  expect(text).toContain('@@ -1,1 +1,2 @@\n a\n+[X]\n');
  expect(text).not.toMatch(/body|abc/);
});
