import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { document, echo, project, prompt, yaml } from '../support/config.ts';
import { serve } from '../support/http.ts';
import { folder } from '../support/sandbox.ts';

const ids = (map) => [...map.keys()];

describe('imports', () => {
  test('override the importer, except for variables', async () => {
    const box = project(
      { import: ['sub/a.yaml', { path: 'sub/b.json' }], variables: { V: 'outer' }, prompts: [prompt('p', 'outer')] },
      {
        'sub/a.yaml': yaml({ variables: { V: 'inner', W: '${V}!' }, prompts: [prompt('p', 'a')] }),
        'sub/b.json': JSON.stringify({ prompts: [prompt('p', 'b ${W} {{X:-none}} ${UNKNOWN}')] }),
      },
    );
    expect(await box.messages('p')).toEqual(['b outer! none ${UNKNOWN}']);
    expect(await box.problems()).toEqual([]);
  });

  test('take globs, prefixes and filters, with paths from the imported file', async () => {
    const tagged = (id, ...tags) => prompt(id, id, { tags });
    const files = { type: 'file', sourcePaths: 'here.txt' };
    const box = project(
      {
        import: [
          {
            path: './a/**/ctx.*',
            pathPrefix: 'api',
            docs: ['keep*'],
            filter: { tags: { include: ['x'], exclude: ['y'] } },
          },
        ],
      },
      {
        'a/ctx.yaml': yaml({ prompts: [tagged('one', 'x'), tagged('two', 'x', 'y'), tagged('three')] }),
        'a/b/ctx.yml': yaml({
          documents: [document('keep/1.md', files), document('drop.md')],
          tools: [{ id: 'pwd', description: '', commands: [{ cmd: 'pwd' }] }],
        }),
        'a/b/here.txt': 'found',
        'a/ctx.txt': 'not: [a config',
        'a/node_modules/ctx.yaml': yaml({ prompts: [tagged('dependency', 'x')] }),
      },
    );
    const config = await box.loaded();
    expect([ids(config.prompts), ids(config.documents), config.problems]).toEqual([['one'], ['api/keep/1.md'], []]);
    expect(await box.read('api/keep/1.md')).toContain('found');
    expect(await box.text('pwd')).toContain(box.at('a/b'));
  });

  test('make prompts and documents of a Markdown folder', async () => {
    const box = project(
      { import: [{ path: 'docs', format: 'md' }] },
      {
        'docs/Code Review.md': '\ufeff---\r\ntype: prompt\r\ntitle: Review\r\ntags: a, b\r\n---\r\nLook closely.\r\n',
        'docs/deep/guide.markdown': '# The guide\n\nText.',
        'docs/broken.md': '---\ntitle: [\n---\n',
      },
    );
    expect((await box.loaded()).prompts.get('code-review')).toMatchObject({ description: 'Review', tags: ['a', 'b'] });
    expect(await box.messages('code-review')).toEqual(['Look closely.']);
    expect(await box.text('context')).toBe('docs/guide.md: The guide');
    expect(await box.problems()).toEqual([expect.stringMatching(/^docs\/broken.md:\d+:\d+ Not valid YAML/)]);
  });

  test('from a URL give only prompts, which see no secrets, and are kept for their ttl', async () => {
    vi.stubEnv('SECRET', 'hunter2');
    let version = 1;
    const local = { id: 'local', messages: [{ file: 'context.yaml' }] };
    const server = await serve(() =>
      version ? yaml({ tools: [echo('t')], prompts: [prompt('p', `v${version} \${SECRET}`), local] }) : [500, {}, ''],
    );
    const remote = (ttl) =>
      project({ import: [{ type: 'url', url: server.url, headers: { 'X-Key': '${SECRET}' }, ttl }] });
    const [kept, renewed] = [remote(300), remote(0)];
    for (const box of [kept, renewed]) expect(await box.messages('p')).toEqual(['v1 ${SECRET}']);
    expect(server.requests[0].headers['x-key']).toBe('hunter2');
    expect([ids((await kept.loaded()).tools), ids((await kept.loaded()).prompts)]).toEqual([[], ['p']]);
    version = 2;
    expect([await kept.messages('p'), await renewed.messages('p')]).toEqual([['v1 ${SECRET}'], ['v2 ${SECRET}']]);
    version = 0;
    expect(await renewed.messages('p')).toEqual(['v2 ${SECRET}']);
    expect((await renewed.problems()).join()).toContain('status 500');
  });

  test('from a URL that never answers hold up no tool', async () => {
    const server = await serve(() => undefined);
    const box = project({ import: [{ type: 'url', url: server.url }] });
    expect(await box.find('context')).toEqual(['context.yaml']);
    expect((await box.data('status')).config.problems).toEqual([]);
  });

  test('that are missing, circular or PHP cost only themselves', async () => {
    const box = project('import:\n  - nope.yaml\n  - a.yaml\n  - c.php\n', {
      'a.yaml': yaml({ import: ['context.yaml'], prompts: [prompt('p')] }),
      'c.php': '',
    });
    expect(await box.problems()).toEqual([
      expect.stringMatching(/^context.yaml:2:5 import of nope.yaml: .* does not exist/),
      expect.stringMatching(/^a.yaml:2:5 .*form a circle/),
      expect.stringMatching(/^c.php:1:1 PHP configs are not supported/),
    ]);
    expect(await box.messages('p')).toEqual(['p']);
  });
});

test('each fault is reported at its place, and costs only its own item', async () => {
  const box = project(`tools:
  - id: good
    description: Good
    comands: []
    commands: [{name: "true"}]
  - id: no-description
    commands: [{cmd: ls, args: [{{x}}]}]
  - {id: status, description: Mine, commands: [{cmd: ls}]}
  - {id: search, description: Vectors, type: rag}
  - {id: typed, description: x, schema: {properties: {a: {type: str}}}, commands: [{cmd: ls}]}
prompts:
  - {id: loop, extend: [{id: loop}]}
documents:
  - description: D
    outputPath: d.md
    sources: [{type: gitlab}, {type: text, content: kept}]
  - {description: Out, outputPath: ../x}
unrelated: true
`);
  expect(await box.problems()).toEqual([
    'context.yaml:4:5 The key "comands" is not known. Did you mean "commands"?',
    'context.yaml:6:5 tool "no-description": description is required',
    expect.stringMatching(/^context.yaml:7:33 .*commands\[0\].args\[0\]: .*needs quotes/),
    expect.stringMatching(/^context.yaml:8:5 tool "status": a built-in tool has this name/),
    expect.stringMatching(/^context.yaml:9:5 .*rag tools are not supported/),
    expect.stringMatching(/^context.yaml:10:33 .*The type "str" of a/),
    expect.stringMatching(/^context.yaml:12:16 .*form a circle/),
    expect.stringMatching(/^context.yaml:16:16 .*"gitlab" is not supported/),
    expect.stringMatching(/^context.yaml:17:24 .*must stay in the output folder/),
  ]);
  expect(await box.text('good')).toBe('$ true\n[exit code 0]');
  expect(await box.text('status')).toMatch(/1 tool, 0 prompts, 1 document.*context.yaml:8:5: error/s);
  expect(await box.text('typed')).toContain('could not be loaded');
  expect(await box.read('d.md')).toMatch(/Left out: .*gitlab.*kept/s);
});

test('variables come from the config, the environment, env files and Freshet, in that order', async () => {
  vi.stubEnv('A', 'process');
  vi.stubEnv('B', 'process');
  const files = { '.env': 'C=dotenv\nD=dotenv', 'my.env': 'export B=file\nC = "file" # comment' };
  const box = project(
    { variables: { A: 'config+${A}' }, prompts: [prompt('p', '${A} ${B} ${C} ${D} ${ROOT_PATH}')] },
    files,
    { envFile: 'my.env' },
  );
  expect(await box.messages('p')).toEqual([`config+process process file dotenv ${box.root}`]);
});

test.each([
  ['a BOM and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16 LE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16 BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['stray spaces', (text) => text.replaceAll('\n', '  \n')],
])('files saved with %s read the same', async (_name, saved) => {
  const box = project('');
  writeFileSync(
    box.at('context.yaml'),
    saved('prompts:\n  - id: p\n    messages:\n      - role: User\n        content: é ${A}\n'),
  );
  writeFileSync(box.at('.env'), saved('A=ü\n'));
  expect(await box.messages('p')).toEqual(['é ü']);
});

test('a prompt has its own messages, then those that it extends', async () => {
  const leaks = prompt('leaks', 'Own {{class-name}}{{optional}}.', {
    schema: { properties: { 'class-name': {}, optional: {} }, required: ['class-name'] },
    extend: [{ id: 'critic', arguments: { focus: 'leaks in {{class-name}}' } }],
  });
  const critic = { id: 'critic', type: 'template', messages: [{ file: 'critic.md' }] };
  const box = project({ prompts: [critic, leaks] }, { 'critic.md': 'Check for {{focus}}.' });
  expect(await box.messages('leaks', { 'class-name': '${HOME}' })).toEqual([
    'Own ${HOME}.',
    'Check for leaks in ${HOME}.',
  ]);
  await expect(box.messages('leaks')).rejects.toThrow('needs the argument "class-name"');
  await expect(box.messages('critic')).rejects.toThrow('no prompt "critic"');
});

test('exclude hides files from every tool, at any depth, and follows the config', async () => {
  const config = {
    exclude: { patterns: ['*.pem', '.env*', '/^tmp\\d/'], paths: ['private/'] },
    documents: [document('d.md', { type: 'tree', sourcePaths: '.' })],
  };
  const box = project(config, { 'sub/a.pem': '', 'api/.env': '', 'x/private/b.json': '', 'tmp1/c': '', 'ok.json': '' });
  expect(await box.find('')).toEqual(['api', 'context.yaml', 'ok.json', 'sub', 'x']);
  box.write('sub/new.pem');
  box.remove('sub/a.pem');
  const replies = [
    ['changes'],
    ['find_config_files'],
    ['search_files', { query: 'a.pem|b.json', include_ignored: true }],
    ['context-get', { path: 'd.md' }],
  ];
  for (const [name, args] of replies) expect(await box.text(name, args)).not.toMatch(/pem|private|\.env/);
  expect(await box.text('search_files', { query: '', scope: 'path:x/private' })).toContain('hidden by');
  box.write('context.yaml', yaml({ exclude: { patterns: ['ok.*'] } }));
  expect(await box.find('ok.json|new.pem')).toEqual([]);
  await expect.poll(() => box.find('ok.json|new.pem')).toEqual(['sub/new.pem']);
});

test('projects are further roots', async () => {
  const other = folder(['lib.ts']);
  const box = project({ projects: [{ name: 'lib', path: other.root }, { name: 'alias' }] });
  expect(await box.find('.ts', { root: 'lib' })).toEqual([other.at('lib.ts')]);
  expect(await box.data('changes')).toMatchObject({ complete: true });
  expect(await box.problems()).toEqual([expect.stringContaining('needs a path')]);
});

test('an untrusted config runs nothing, and reaches neither secrets, the network nor other folders', async () => {
  vi.stubEnv('SECRET', 'hunter2');
  const server = await serve();
  const outside = folder({ 'secret.txt': 'hunter2', 'more.yaml': yaml({ prompts: [prompt('outside')] }) });
  const sources = [
    { type: 'text', content: '${SECRET} ${HOME_DIR}' },
    { type: 'url', urls: [`${server.url}/\${SECRET}`] },
    { type: 'github', repository: 'a/b', sourcePaths: '.' },
    ...[outside.root, 'link.txt', '.'].map((sourcePaths) => ({ type: 'file', sourcePaths, filePattern: '*.txt' })),
    { type: 'git_diff', commit: 'unstaged' },
  ];
  const config = {
    variables: { GITHUB_API_URL: server.url },
    import: [outside.at('more.yaml'), { type: 'url', url: server.url, headers: { a: '${SECRET}' } }],
    projects: [{ name: 'outside', path: outside.root }],
    tools: [echo('run')],
    prompts: [prompt('p', '${SECRET}'), { id: 'file', messages: [{ file: 'link.txt' }] }],
    documents: [document('d.md', ...sources)],
  };
  const box = project(config, { 'a.txt': 'one', '.gitattributes': '* filter=f diff=d' }, { trusted: false });
  symlinkSync(outside.at('secret.txt'), box.at('link.txt'));
  box.git('init');
  box.git('add', 'a.txt');
  for (const key of ['filter.f.clean', 'diff.d.textconv', 'diff.external'])
    box.git('config', key, `touch ${box.at('ran')}; cat`);
  box.write('a.txt', 'three');

  expect(await box.text('run')).toContain(`freshet trust ${box.root}`);
  expect(await box.messages('p')).toEqual(['${SECRET}']);
  expect(ids((await box.loaded()).prompts)).toEqual(['p']);
  expect(await box.read('d.md')).toMatch(/\$\{SECRET\} \$\{HOME_DIR\}.*\+three/s);
  expect(await box.read('d.md')).not.toContain('hunter2');
  expect(await box.find('secret')).toEqual([]);
  expect([server.requests, existsSync(box.at('ran'))]).toEqual([[], false]);
});

describe('limits', () => {
  const levels = Array.from({ length: 12 }, (_, at) => at + 1);
  test.each([
    [
      `a0: &a0 [x, x]\n${levels.map((at) => `a${at}: &a${at} [${`*a${at - 1}, `.repeat(9)}]`).join('\n')}`,
      /aliases expand/,
    ],
    ['a: &a [*a]', /Not usable YAML/],
    [`a: ${'['.repeat(50_000)}`, /too deeply|Not valid YAML/],
    [`# ${'x'.repeat(5e6)}`, /at most 4 MB/],
    ['- a list', /Expected keys/],
  ])('%# is refused', async (text, message) => {
    expect(await project(text).problems()).toEqual([expect.stringMatching(message)]);
  });

  test('variables cannot explode, nor patterns run away', async () => {
    const variables = {
      v0: 'xxxxxxxxxx',
      ...Object.fromEntries(levels.map((at) => [`v${at}`, `\${v${at - 1}}`.repeat(9)])),
    };
    const box = project({ variables, prompts: [prompt('p', '${v12}')], exclude: { patterns: ['/^(a+)+$/'] } }, [
      `${'a'.repeat(60)}!`,
    ]);
    await expect(box.messages('p')).rejects.toThrow('more than 1 MB');
    expect(await box.text('search_files', { query: 'a' })).toContain('exclude took too long');
  });
});

test('whatever a config holds, it loads to items and problems', async () => {
  const words =
    'import path variables tools prompts documents exclude patterns projects settings modifiers id type name schema properties commands cmd args requests url messages file content extend sources sourcePaths outputPath description options rules filePattern treeView size date toString __proto__';
  const values = fc.constantFrom(
    null,
    true,
    1,
    '',
    'x',
    '*',
    '[',
    '/(/',
    '{{x}}',
    '.',
    '\0',
    'file',
    'tree',
    'text',
    'http',
    'sanitizer',
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      values,
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...words.split(' ')), tie('value'), { maxKeys: 4 }),
    ),
  }));
  const sound = {
    import: [{ path: 'none/*.yaml' }],
    variables: { a: 'b' },
    tools: [echo('t', ['{{x}}'], { schema: { properties: { x: {} } } })],
    prompts: [prompt('p')],
    documents: [
      {
        ...document('d', { type: 'file', sourcePaths: ['.'], filePattern: '*', size: '<1k', path: [] }),
        modifiers: [{ name: 'php-docs' }],
      },
    ],
    exclude: { patterns: ['a'], paths: [] },
    projects: [],
    settings: { modifiers: {} },
  };
  const places = (part, path = []) =>
    typeof part === 'object'
      ? Object.entries(part).flatMap(([key, child]) => [[...path, key], ...places(child, [...path, key])])
      : [];
  const box = project('');
  for (const [path, replacement] of fc.sample(fc.tuple(fc.constantFrom(...places(sound)), value), 100)) {
    const config = structuredClone(sound);
    path.slice(0, -1).reduce((part, key) => part[key], config)[path.at(-1)] = replacement;
    box.write(path.length % 2 ? 'context.json' : 'context.yaml', JSON.stringify(config));
    expect(await box.text('context-get', { path: 'd' }), JSON.stringify(config)).not.toContain('Internal error');
  }
});

test('a misspelt exclude still hides its files, Markdown imports too', async () => {
  const section = { excludes: { pattern: ['*.pem', 'private*'] } };
  const box = project({ ...section, import: [{ path: 'docs', format: 'md' }] }, [
    'k.pem',
    'docs/private.md',
    'docs/a.md',
  ]);
  expect(await box.find('.pem')).toEqual([]);
  expect([...(await box.loaded()).documents.keys()]).toEqual(['docs/a.md']);
});

test('what people write is taken as they mean it', async () => {
  const box = project(
    `variables: {name: outer}
tools:
  - id: t
    description: t
    schema: {properties: {file: {required: true}}}
    commands:
      - cmd: sh
        args: [
          '-c', 'echo \${name} \${URL} \${RAW}; for name in inner; do echo \${name}; done'
        ]
  - id: slip
    description: t
    schema: {properties: {dry_run: {}}}
    commands: [{cmd: echo, args: [{name: --dry-run, when: "{{dryrun}}"}]}]
`,
    { '.env': "BASE=a\nURL=${BASE}/b\nRAW='${BASE}'" },
  );
  expect(await box.text('t', { file: 'x' })).toContain('outer a/b ${BASE}\ninner');
  expect(await box.text('t')).toContain('required');
  expect(await box.text('t', { fiel: 'x' })).toContain('Did you mean "file"?');
  expect(await box.text('slip', { dry_run: true })).toContain('Did you mean "dry_run"?');
});
