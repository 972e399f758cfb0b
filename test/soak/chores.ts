/** What each client does, over and over, in a folder of its own. Each chore checks its answer: against the disk, where that changes. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const MAIN = 'export function add(a: number) {\n  return a;\n}\n\nexport class Box {\n  size = 1;\n}\n';

export function choresOf({ root, name, random, call, tally }) {
  const at = (path) => join(root, name, path);
  const read = (path) => readFileSync(at(path), 'utf8');
  const listed = (pattern) =>
    readdirSync(at(''))
      .filter((file) => pattern.test(file))
      .sort();
  const namesIn = ({ results }) => [...new Set(results.map(({ path }) => path.slice(name.length + 1)))].sort();
  const path = `${name}/main.ts`;
  const scope = `path:${name}`;
  const add = { symbol: 'add', path };
  const writeNote = () => {
    const [file, word] = [`note${random.below(6)}.txt`, `word${random.below(3)}`];
    if (random.below(3) === 0) rmSync(at(file), { force: true });
    else writeFileSync(at(file), word);
    return word;
  };
  const writeUser = () => {
    const uses = 1 + random.below(4);
    writeFileSync(at('user.ts'), `import { add } from './main';\n${'add(1);\n'.repeat(uses)}`);
    return uses;
  };
  /** Makes the edit, checks it, and undoes it. */
  const tried = (tool, args, check) => async () => {
    writeUser();
    const { version } = await call('read_file', { path });
    const { operation } = await call(tool, { ...args, ...(args.symbol && { version }), check: random.below(4) === 0 });
    check();
    await call('undo', { operation, check: false });
    assert.equal(read('main.ts'), MAIN);
  };
  const lists = (tool, args, pattern) => async () => {
    writeNote();
    assert.deepEqual(namesIn(await call(tool, args)), listed(pattern));
  };
  const says = (tool, args, pattern) => async () => assert.match(JSON.stringify(await call(tool, args)), pattern);
  const has = (file, pattern) => () => assert.match(read(file), pattern);

  return [
    lists('search_files', { query: 'ext:txt', scope }, /\.txt$/),
    lists('search_in_project', { project_path: name, pattern: 'note*' }, /^note/),
    lists('search_recent_files', { pattern: 'note', scope }, /^note/),
    says('find_source_files', { filename: 'main' }, new RegExp(path)),
    says('find_config_files', {}, /tsconfig\.json/),
    says('find_executable', { name: 'git', exact_match: true }, /\/git"/),
    says('outline', { target: path }, /Box/),
    says('find_symbol', { query: 'Box', path }, /main\.ts/),
    says('read_symbol', { symbol: 'Box', path }, /size = 1/),
    says('analyze', { target: path }, /add/),
    says('status', {}, /"roots"/),
    says('context', {}, /notes\.md/),
    says('context-get', { path: 'notes.md' }, /counter\.txt/),
    async () => {
      const word = writeNote();
      const found = await call('search_text', { pattern: word, path: name });
      assert.deepEqual(
        namesIn(found),
        listed(/^note/).filter((file) => read(file) === word),
      );
    },
    async () => {
      const uses = writeUser();
      const { results } = await call('find_references', add);
      assert.equal(results.filter(({ text }) => text === 'add(1);').length, uses);
    },
    async () => {
      const errors = random.below(3);
      writeFileSync(at('user.ts'), `export {};\n${'missing();\n'.repeat(errors)}`);
      assert.equal((await call('diagnostics', { path: `${name}/user.ts`, severity: 'error' })).results.length, errors);
    },
    async () => {
      const { cursor } = await call('status');
      const content = `${random.below(1e9)}`;
      writeFileSync(at('stamp'), content);
      assert.ok(
        (await call('changes', { since: cursor, max_results: 1e4 })).results.some(
          (row) => row.path === `${name}/stamp`,
        ),
      );
      const { text, version } = await call('read_file', { path: `${name}/stamp` });
      assert.equal(text, content);
      await call('write_file', { path: `${name}/stamp`, content: 'new', version });
      assert.equal(read('stamp'), 'new');
    },
    async () => {
      await call('replace_text', { path: 'counter.txt', pattern: '|', replacement: 'x\n|' });
      tally.increments++;
    },
    async () => {
      const controller = new AbortController();
      const options = { signal: controller.signal };
      setTimeout(() => controller.abort(), random.below(200));
      await assert.rejects(call('wait', {}, options), () => controller.signal.aborted);
    },
    async () => {
      const signal = AbortSignal.timeout(random.below(30));
      await call('find_references', { symbol: `${path}:1` }, { signal }).catch((error) =>
        assert.ok(signal.aborted, error),
      );
    },
    tried('rename_symbol', { symbol: 'Box.size', path, new_name: `size_${name}` }, has('main.ts', /size_c/)),
    tried('replace_symbol', { ...add, part: 'body', code: 'return 2;' }, has('main.ts', /return 2/)),
    tried('add_member', { target: 'Box', path, code: 'more = 2;' }, has('main.ts', /\n {2}more = 2;\n\}/)),
    tried('delete_symbol', { ...add, force: true }, has('main.ts', /^export class/)),
    tried('move_symbol', { symbol: 'Box', path, destination: `${name}/box.ts` }, has('box.ts', /class Box/)),
    tried('manage_imports', { path, add: ['./user'] }, has('main.ts', /^import '\.\/user'/)),
    tried(
      'apply_edits',
      { edits: [{ tool: 'move_file', arguments: { from: path, to: `${name}/core.ts` } }] },
      has('user.ts', /'\.\/core'/),
    ),
  ];
}
