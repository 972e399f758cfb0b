import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { readingsOf } from '../../src/config/load/exclude-readings.ts';
import { Exclusions } from '../../src/policy/exclusions.ts';
import { project } from '../support/config.ts';
import { folder } from '../support/sandbox.ts';

const BOTH = [
  ...['app/(admin)/**', 'app/(admin)', 'app/(admin)/k.txt'].map((entry) => [entry, 'app/(admin)/k.txt']),
  ['app/(admin)/[id]/*.{pem,key}', 'web/app/(admin)/[id]/k.pem'],
  ...['Key (1).*', '*(1).pem'].map((entry) => [entry, 'Key (1).pem']),
  ['/apps/*/secrets/', 'apps/web/secrets/k'],
  ['/src/**/keys/', 'src/a/b/keys/k'],
  ['/docs/ux', 'docs/ux/k'],
  ['#*#', '#k#'],
  ...['$ROOT_PATH/secrets', 'secrets//k', 'secrets/./k', '^secrets/'].map((entry) => [entry, 'secrets/k']),
  ...['*.{pem,key', '*.{pem}', '*.{pem|key}', '.pem', '.*\\.pem', '\\.pem$', '/\\.pem$/'].map((one) => [
    one,
    'a/k.pem',
  ]),
  ['.env\\..*', '.env.prod'],
];

test.each([
  ...['patterns', 'paths'].flatMap((kind) => BOTH.map((row) => [kind, ...row])),
  ['patterns', '/*.pem/', 'a/k.pem'],
  ['patterns', '.env.*', '.env.prod'],
  ['patterns', '.*', '.env'],
])('under %s, %s hides %s and locks nothing', async (kind, entry, path) => {
  const box = project({ exclude: { [kind]: [entry] } }, { [path]: 'hunter2', 'src/venv/a.ts': 'public' });
  expect(await box.text('read_file', { path })).toContain('is hidden');
  expect(await box.text('read_file', { path: 'src/venv/a.ts' })).toContain('public');
});

test('an entry hides all that git would ignore with that line', () => {
  let seed = 1;
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const names = ['a', '(a)', 'K (1).pem', '[id]', '{a,b}', 'c++', '#a#', '@(a)', 'a|b', '!a', '$a', '.a', 'a^', 'ux'];
  const paths = Array.from({ length: 150 }, (_, at) =>
    [...Array.from({ length: below(3) }, () => names[below(names.length)]), `${names[at % names.length]}.x`].join('/'),
  );
  const disk = folder(Object.fromEntries(paths.map((path) => [path.replaceAll('|', '_'), ''])));
  disk.git('init');
  let compared = 0;
  for (let round = 0; round < 200; round++) {
    const blur = (sign) => ['*', '?', `\\${sign}`, `[${sign}]`][below(20)] ?? sign;
    const parts = paths[below(paths.length)]
      .split('/')
      .map((name) => ['**', '*'][below(10)] ?? name.replace(/./g, blur));
    const line = ['/', '', ''][below(3)] + parts.slice(0, 1 + below(3)).join('/') + ['/', '', ''][below(3)];
    disk.write('.gitignore', line);
    const input = paths.join('\0');
    const { stdout } = spawnSync('git', ['check-ignore', '-z', '--stdin'], { cwd: disk.root, input, encoding: 'utf8' });
    const ignored = stdout.split('\0').filter(Boolean);
    for (const kind of ['patterns', 'paths'] as const) {
      let tests: ReturnType<typeof readingsOf>;
      try {
        tests = readingsOf(line, kind);
      } catch (error) {
        // This withholds all contents.
        expect(error.message).toContain('The pattern');
        continue;
      }
      const exclusions = new Exclusions(new Map(tests.map((one, at) => [`${at}`, { test: one }])), [disk.root]);
      const hidden = exclusions.hides(ignored.map((path) => disk.at(path)));
      expect(
        ignored.filter((_, at) => !hidden[at]),
        `${kind}: ${line}`,
      ).toEqual([]);
      compared += ignored.length;
    }
  }
  expect(compared).toBeGreaterThan(1000);
});
