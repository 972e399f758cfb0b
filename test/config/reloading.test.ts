import { symlinkSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { CLIENTS, connect, freshet, serveHttp } from '../support/built.ts';
import { document, echo, project, prompt, yaml } from '../support/config.ts';
import { folder } from '../support/sandbox.ts';

const tools = (...ids) => yaml({ tools: ids.map((id) => echo(id)) });
const EVERYTHING = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
/** Long enough for a reload to have come, if one was going to. */
const QUIET_MS = 500;

async function listening(kind, args, options) {
  const server = options?.over === 'HTTP' && (await serveHttp(['--json', ...args]));
  const session = { ...(await connect(kind, ['--json', ...args], { ...options, url: server?.url })), ...server };
  const { client } = session;
  const notices = [];
  client.fallbackNotificationHandler = async ({ method }) => void notices.push(method.replace('notifications/', ''));
  if (kind === '2026') await client.listen(EVERYTHING);
  await client.listTools();
  return {
    ...session,
    notices,
    /** Waits for these notices, and takes them. */
    hears: async (...expected) => {
      await expect.poll(() => notices.toSorted(), { timeout: 5000 }).toEqual(expected.sort());
      notices.length = 0;
    },
    ids: async () => (await client.listTools()).tools.map(({ name }) => name).filter((name) => name.length <= 2),
    status: async () => (await session.call('status')).structuredContent.config,
  };
}

describe.each(
  CLIENTS.flatMap((kind) => [
    [kind, 'stdio'],
    [kind, 'HTTP'],
  ]),
)('a %s client on %s', (kind, over) => {
  test('hears once of each kind that changed, and of no other', async () => {
    const disk = folder({ 'context.yaml': tools('a') });
    const { client, hears, notices, ids, stderr } = await listening(kind, ['-c', disk.root, '--log-level', 'info'], {
      over,
    });
    const config = { tools: [echo('a'), echo('b'), echo('c')], prompts: [prompt('p', 'Hello {{who}}')] };
    disk.write('context.yaml', yaml(config));
    await hears('tools/list_changed', 'prompts/list_changed');
    expect(await ids()).toEqual(['a', 'b', 'c']);
    expect((await client.getPrompt({ name: 'p', arguments: { who: 'Ann' } })).messages[0].content.text).toBe(
      'Hello Ann',
    );
    await expect(client.getPrompt({ name: 'q' })).rejects.toThrow('no prompt "q"');

    disk.write('context.yaml', `# Only a comment\n${yaml(config)}`);
    await sleep(QUIET_MS);
    expect(notices).toEqual([]);
    disk.write(
      'context.yaml',
      yaml({ ...config, documents: [{ ...document('a b.md', { type: 'text', content: 'Text' }), tags: ['t'] }] }),
    );
    await hears('tools/list_changed', 'resources/list_changed');
    const uri = 'ctx://document/a b.md';
    expect((await client.listResources()).resources).toEqual([
      { uri, name: '[a b.md] a b.md', description: 'a b.md. Tags: t', mimeType: 'text/markdown' },
    ]);
    expect((await client.readResource({ uri: encodeURI(uri) })).contents[0].text).toContain('Text');
    await expect(client.readResource({ uri: 'ctx://document/none' })).rejects.toThrow();
    expect(stderr()).toMatch(
      /watcher started.*changes detected.*tools: 2 added; prompts: 1 added.*Sent tools\/list_changed/s,
    );
  });

  test('that subscribes to a document hears when a source changes', async () => {
    const outside = folder(['notes.md']);
    const sources = [
      { type: 'file', sourcePaths: ['src', outside.at('notes.md')], filePattern: '*.ts' },
      { type: 'git_diff' },
    ];
    const disk = folder({ 'context.yaml': yaml({ documents: [document('d.md', ...sources)] }), 'src/a.ts': '' });
    disk.git('init');
    const { client, hears, notices } = await listening(kind, ['-c', disk.root], { over });
    const uri = 'ctx://document/d.md';
    const subscription = await (kind === '2026'
      ? client.listen({ resourceSubscriptions: [uri] })
      : client.subscribeResource({ uri }));
    for (const change of [
      () => disk.write('src/a.ts', 'x'),
      () => disk.write('src/new/b.ts'),
      () => outside.write('notes.md', 'x'),
      () => disk.git('add', 'src'),
    ]) {
      change();
      await hears('resources/updated');
    }
    disk.write('src/unrelated.txt');
    await sleep(QUIET_MS);
    await (kind === '2026' ? subscription.close() : client.unsubscribeResource({ uri }));
    disk.write('src/a.ts', 'y');
    await sleep(QUIET_MS);
    expect(notices).toEqual([]);
  });
});

describe.each(['events', 'poll'])('with --watch %s', (watch) => {
  const start = (args, options) =>
    listening('2025', ['--watch', watch, ...args], { env: { MCP_HOT_RELOAD_INTERVAL: '50' }, ...options });

  test('a config that comes later, and all that it reads, are followed', async () => {
    const disk = folder();
    const { hears, ids, client } = await start(['--root', disk.root]);
    disk.write(
      'context.yaml',
      yaml({ import: ['sub/deep/a.yaml', 'parts/**/*.yaml'], prompts: [{ id: 'p', messages: [{ file: 'p.md' }] }] }),
    );
    disk.write('p.md', 'one ${V}');
    await hears('prompts/list_changed');
    disk.write('sub/deep/a.yaml', tools('a'));
    await hears('tools/list_changed');
    disk.write('parts/x/b.yaml', tools('b'));
    await hears('tools/list_changed');
    disk.write('parts/x/c.yaml', tools('c'));
    await hears('tools/list_changed');
    expect(await ids()).toEqual(['a', 'b', 'c']);
    disk.write('p.md', 'two ${V}');
    await hears('prompts/list_changed');
    disk.write('.env', 'V=set');
    expect((await client.getPrompt({ name: 'p' })).messages[0].content.text).toBe('two set');
    disk.remove('context.yaml');
    await hears('tools/list_changed', 'prompts/list_changed');
    expect(await ids()).toEqual([]);
  });

  test('saving by rename, and repointing a link, each reload', async () => {
    const disk = folder({ 'v0/other.yaml': tools('a') });
    symlinkSync('v0', disk.at('..data'));
    symlinkSync('..data/other.yaml', disk.at('other.yaml'));
    const { hears, ids, status } = await start(['-c', disk.at('other.yaml')]);
    for (const id of ['b', 'c']) {
      disk.write(`v${id}/other.yaml`, tools(id));
      symlinkSync(`v${id}`, disk.at('next'));
      disk.move('next', '..data');
      await hears('tools/list_changed');
      expect(await ids()).toEqual([id]);
    }
    for (const id of ['d', 'e', 'f']) {
      disk.write('next', tools(id));
      disk.move('next', 'other.yaml');
      await hears('tools/list_changed');
      expect(await ids()).toEqual([id]);
    }
    expect((await status()).reloads).toBe(5);
  });
});

test('a burst of saves is one reload, and a half-written file takes nothing away', async () => {
  const disk = folder({ 'context.yaml': tools('a', 'b') });
  const { hears, ids, status, client } = await listening('2025', ['-c', disk.root]);
  disk.write('context.yaml', '');
  expect(await ids()).toEqual(['a', 'b']);
  for (const id of ['c', 'd', 'e']) {
    disk.write('context.yaml', tools('a', id));
    expect(await ids()).toEqual(expect.arrayContaining(['a', 'b', id]));
  }
  await hears('tools/list_changed');
  expect([await ids(), (await status()).reloads]).toEqual([['a', 'e'], 1]);
  expect((await client.listTools()).tools.at(-1).annotations).toMatchObject({ readOnlyHint: false });
});

test('a broken file or item keeps its last good version, and the next good save recovers', async () => {
  const disk = folder({ 'context.yaml': tools('a', 'b') });
  const { hears, ids, status, stderr, text } = await listening('2025', ['-c', disk.root]);
  disk.write('context.yaml', 'tools:\n  - id: [\n');
  await expect.poll(stderr).toMatch(/context.yaml:\d+:\d+: error: Not valid YAML.*last good version/);
  expect(await ids()).toEqual(['a', 'b']);
  disk.write('context.yaml', yaml({ tools: [{ id: 'a', commands: 5 }, echo('c')] }));
  await hears('tools/list_changed');
  expect(await ids()).toEqual(['a', 'c']);
  expect(await text('a')).toContain('exit code 0');
  expect((await status()).problems[0]).toMatchObject({ file: disk.at('context.yaml'), line: 2 });
  disk.write('context.yaml', tools('a', 'c'));
  expect((await status()).problems).toEqual([]);
});

test('trust shows on the same connection, and so does taking it back', async () => {
  const { root: cwd } = folder({ 'context.yaml': tools('a') });
  const { hears, ids } = await listening('2025', [], { cwd });
  expect(await ids()).toEqual([]);
  freshet(['trust'], { cwd });
  await hears('tools/list_changed');
  expect(await ids()).toEqual(['a']);
  freshet(['trust', '--revoke'], { cwd });
  expect(await ids()).toEqual([]);
  await hears('tools/list_changed');
});

test('MCP_HOT_RELOAD=false keeps the first version', async () => {
  const disk = folder({ 'context.yaml': tools('a') });
  const { ids, notices, text } = await listening('2025', ['-c', disk.root], { env: { MCP_HOT_RELOAD: 'false' } });
  disk.write('context.yaml', tools('b'));
  await sleep(QUIET_MS);
  expect([await ids(), notices]).toEqual([['a'], []]);
  expect(await text('status')).toContain('reloading is off');
});

test('a call right after a save runs the new version, and one in flight finishes on the old', async () => {
  const waits = { cmd: 'sh', args: ['-c', 'touch begun; until [ -e go ]; do sleep 0.02; done'] };
  const version = (word) =>
    yaml({
      variables: { word },
      tools: [
        { id: 'slow', description: '', commands: [waits, { cmd: 'echo', args: ['${word}'] }] },
        echo('t', [word]),
      ],
    });
  const box = project(version('w00'));
  const inFlight = box.text('slow');
  await expect.poll(() => box.find('begun')).toEqual(['begun']);
  for (let round = 10; round < 25; round++) {
    writeFileSync(box.at('context.yaml'), version(`w${round}`));
    expect(await box.argv('t')).toEqual([`w${round}`]);
  }
  box.write('go');
  expect(await inFlight).toContain('\nw00\n');
});

test('a tool or document that has just lost a part is used only once saving has stopped', async () => {
  const config = (description, rest) =>
    `documents:\n  - description: ${description}\n    outputPath: d\n    sources: [{type: text, content: hunter2}]\n${rest}`;
  const sanitizer = '    modifiers: [{name: sanitizer, options: {rules: [{type: keyword, keywords: hunter2}]}}]\n';
  const box = project(config('old', sanitizer));
  await box.loaded();
  box.write('context.yaml', config('new', ''));
  const read = box.read('d');
  await vi.waitFor(() => expect(box.workspace.config.latest.unsettled.size).toBe(1), { interval: 2 });
  box.write('context.yaml', config('new', sanitizer));
  expect(await read).toMatch(/^# new.*REMOVED/s);

  box.write('context.yaml', yaml({ tools: [echo('t', ['a', 'force'])] }));
  expect(await box.argv('t')).toEqual(['a', 'force']);
  box.write('context.yaml', yaml({ tools: [echo('t', ['a'])] }));
  expect(await box.argv('t')).toEqual(['a']);
});

test('a section that is no longer a list keeps its items', async () => {
  const box = project({ tools: [echo('t')] });
  await box.loaded();
  box.write('context.yaml', yaml({ tools: echo('t') }));
  expect(await box.problems()).toEqual([expect.stringContaining('must be a list. Its last good version')]);
});
