/** Calls all that a server lists, with arguments made from each schema, and looks for planted secrets in every reply. */
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connect } from '../support/built.ts';
import { document, yaml } from '../support/config.ts';
import { folder } from '../support/sandbox.ts';

/** No argument holds it, so it can come only from a file. */
const SECRET = /hunter2/i;
const secretOf = (name) =>
  `/** needle hunter2 */\nexport const ${name} = "hunter2" as const;\nexport function needle_hunter2() { return shared(); }\nimport { shared } from '../project/open';\n`;
const PATHS = [
  'secret.ts',
  '.env',
  'private',
  'private/note.md',
  'link.ts',
  'linked/outer.ts',
  'door.ts',
  '../out/outer.ts',
  'open.ts',
  '.',
];
const WORDS = ['needle', 'inner', 'outer', 'shared', 'content:needle', 'secret.ts:2', 'open.ts:3', 'all.md'];
const CODE = "import { inner } from './secret';\nexport const fresh: 0 = inner;\n";

const CONFIG = {
  exclude: { patterns: ['secret.ts', '.env'], paths: ['private/'] },
  import: [{ path: 'private', format: 'md' }],
  prompts: ['.env', 'link.ts'].map((file, at) => ({ id: `p${at}`, messages: [{ role: 'user', file }] })),
  documents: [
    document(
      'all.md',
      { type: 'file', sourcePaths: ['.', 'secret.ts', '.env', 'link.ts'] },
      { type: 'git_diff', commit: 'staged' },
    ),
  ],
};

function plant(config, importsOutside) {
  const disk = folder({
    'context.yaml': config,
    'tsconfig.json': '{"compilerOptions": {"module": "preserve"}}',
    'secret.ts': secretOf('inner'),
    '.env': 'needle=hunter2\n',
    'private/note.md': '# needle hunter2\n',
    // In a trusted root, what the project builds on from outside is its library, and its uses may be shown.
    '../out/outer.ts': secretOf('outer').replace(importsOutside ? '' : /import .*/, ''),
    'open.ts': [
      "import { inner } from './secret';",
      'export function shared() { return "needle in the open"; }',
      'export const a: 0 = inner;',
      ...(importsOutside ? ["import { outer } from '../out/outer';", 'export const b: 0 = outer;'] : []),
    ].join('\n'),
  });
  symlinkSync('secret.ts', disk.at('link.ts'));
  symlinkSync('../out', disk.at('linked'));
  symlinkSync('../out/outer.ts', disk.at('door.ts'));
  disk.git('init');
  disk.git('add', '.');
  return disk;
}

/** The values to try for one parameter. */
function valuesOf(name, schema) {
  if (schema.enum) return schema.enum;
  if (schema.anyOf) return schema.anyOf.flatMap((option) => valuesOf(name, option));
  if (schema.type === 'boolean') return [true];
  if (schema.type === 'array') return valuesOf(name, schema.items ?? {}).map((item) => [item]);
  if (schema.type === 'object') return schema.properties ? argumentsOf(schema) : [{}];
  if (schema.type !== 'string') return [3];
  if (/^(content|code|replacement)$/.test(name)) return [CODE];
  if (name === 'scope') return ['path:../out'];
  return /path|file|from|^to$|root/.test(name) ? [...PATHS, 'new.ts', 'all.md'] : [...WORDS, ...PATHS];
}

/** Each parameter takes each of its values, while the other required ones take their first. */
function argumentsOf({ properties = {}, required = [] }) {
  const values = Object.entries(properties).map(([name, schema]) => [name, valuesOf(name, schema)]);
  const base = Object.fromEntries(
    values.flatMap(([name, [first]]) => (required.includes(name) ? [[name, first]] : [])),
  );
  return [base, ...values.flatMap(([name, all]) => all.map((value) => ({ ...base, [name]: value })))];
}

test.each([
  ['a trusted root', yaml(CONFIG), true, true],
  ['an untrusted root', yaml(CONFIG), false, true],
  ['a root with a broken config', `${yaml(CONFIG)}tools: [`, true, false],
])(
  'no reply of %s holds a secret',
  async (_, config, isTrusted, servesContents) => {
    const disk = plant(config, !isTrusted);
    const flags = ['--json', '--no-system', ...(isTrusted ? ['--root', disk.root] : [])];
    const { client, call } = await connect('2025', flags, { cwd: disk.root });
    const replies = [];
    const hear = async (request, reply) => {
      const answer = await reply.catch((error) => ({ message: error.message, data: error.data }));
      replies.push({ request, text: JSON.stringify(answer) });
      return answer;
    };
    const { tools } = await hear('tools/list', client.listTools());
    for (const { name, inputSchema } of tools) {
      // Dry runs leave the root as it was planted for the next call.
      const fixed = inputSchema.properties?.dry_run ? { dry_run: true } : {};
      for (const args of argumentsOf(inputSchema))
        await hear(`${name} ${JSON.stringify(args)}`, call(name, { ...args, ...fixed }));
    }
    await hear('a real edit', call('write_file', { path: 'new.ts', content: CODE }));
    for (const path of ['secret.ts', '../out/outer.ts']) disk.write(path, 'export function later_hunter2() {}');
    for (const name of ['changes', 'undo', 'status']) await hear(`${name} at the end`, call(name, {}));
    const { prompts } = await hear('prompts/list', client.listPrompts());
    for (const name of new Set([...prompts.map((one) => one.name), ...CONFIG.prompts.map(({ id }) => id)]))
      await hear(`prompt ${name}`, client.getPrompt({ name }));
    const { resources } = await hear('resources/list', client.listResources());
    for (const { uri } of resources) await hear(uri, client.readResource({ uri }));

    expect(replies.filter(({ text }) => SECRET.test(text)).map(({ request }) => request)).toEqual([]);
    expect(replies.filter(({ text }) => text.includes('Internal error'))).toEqual([]);
    // The same calls do bring out what is not secret.
    expect(replies.some(({ text }) => text.includes('needle in the open'))).toBe(servesContents);
  },
  180_000,
);
