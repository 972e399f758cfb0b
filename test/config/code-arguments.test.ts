import { existsSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandPlace } from '../../src/config/tools/argument-place.ts';
import { HOLE } from '../../src/config/tools/places.ts';
import { project } from '../support/config.ts';

const tool = ([cmd, ...args], x = {}, env = {}) => ({
  tools: [{ id: 't', description: '', schema: { properties: { x } }, env, commands: [{ cmd, args }] }],
});
/** Words with spaces between them; `~` is a space within one, and X the argument. */
const wordsOf = (line, hole) => line.split(' ').map((word) => word.replaceAll('~', ' ').replace(/X(?!\w)/, hole));

function verdict(line) {
  const place = commandPlace(wordsOf(line, HOLE), 'test');
  const takes = (text) => place?.accepts(text) ?? true;
  if (takes('a b; "c" $(d)')) return 'any text';
  return takes('src/a.ts') ? 'a plain word' : takes('main') ? 'a name' : 'no word';
}

const LINES = {
  'any text': `sh script.sh X | bash -euo pipefail script.sh X | sh -c echo~"$1" sh X | sh -c code -c X | python3.12 -u tool.py -c X
    | python -c code X | python -m pytest -k X | node --no-warnings tool.js X | node -e code X | node tool.js node X
    | php artisan make:model X | php -d a=1 artisan X | perl tool.pl -e X | awk -v n=X {print} | awk -F: {print} X | awk -f a.awk X
    | sed -n 1p X | sed -i -e s/a/b/ X | jq -r --arg a X .a | jq . X | git commit -m X | git -C X log | git switch -c X
    | git -c user.name=X commit | find . -name X | find . -exec grep X {} ; | env A=X tool | env A=1 tool X | npx -y vitest X
    | npm run test -- X | timeout 5 grep X | docker compose exec -T php php artisan X | pwsh -NoProfile -File a.ps1 X
    | java -Xmx1g -jar a.jar X | dotnet test --filter X | go run . X | uv run pytest X | deno run -A a.ts X | grep -r X . | vendor/bin/phpunit --filter X | xargs -n1 echo X
    | grep -rn node X | grep -e f(X) . | node --test --test-name-pattern=X | node --test --test-name-pattern X | deno test --filter=X
    | git commit -m fix:~X | git commit -m fix(a):~X | tool --name=X | tool src/X | tool -c conf/X.yml | tool Hello,~X | node cli.js make src/X
    | gh pr create --title fix(a):~X | sh -c "$@" _ echo X | sh -c grep~-e~"$1"~f|awk~'{print~$1}' _ X | sh -c a="$1";~echo~"$a" _ X
    | sh -c [~-f~"$1"~]~&&~cat~"$1" _ X | sh -c echo~"\${1:-none}" _ X | sh -c awk~"/$1/"~"$2" _ a X | tar -cf X .
    | sh -c cd~"$1";~shift;~exec~"$@" _ src grep X`,
  'a plain word': `sh -c echo~X | bash -o pipefail -lc cat~X | bash -co pipefail cat~X | sudo -u a BASH.EXE -c cat~X | sh -c python~a.py~X
    | python3 -Bcprint("X") | python -W ignore -c open("X") | node -r a.js -e f("X") | nodejs -p f("X") | node -p -e f("X")
    | perl -e 1; -e print~"X" | perl5.36 -leprint~"X" | ruby -e 1 -e puts~"X" | php8.2 -r echo~"X"; | sed s,a,X, | make X | make test FILE=X
    | sqlite3 -json db select~'X' | sqlite3 db .tables select~'X' | psql -d a -c select~'X' | env -S echo~X | ssh -p 22 host ls X
    | find . -exec sh -c echo~X ; | xargs -I{} sh -c echo~X | git rebase -x echo~X | git submodule foreach echo X | cmd /c dir X
    | unknown-wrapper --flag sh -c echo~X | sh wrap.sh bash -c echo~X | kubectl get node X | tar --to-command=cat~X | jq ."X"
    | sh -c "$@" _ sh -c echo~X | sh -c shift;~exec~"$@" _ a sh -c echo~X | bash -c n=$1;~echo~$((n+1)) _ X | bash -c [[~$1~-gt~1~]] _ X
    | sh -c a=$1;~eval~"$a" _ X | python3 -m timeit print("X") | python3 manage.py shell -c import~a;~a.f("X") | tar -I gzip~-X
    | split --filter=cat~>~X | tool -e puts~X | tool --hook gzip~-9~X | tool --hook=a~|~tee~X | sh wrap.sh ssh host ls~X | vim -es X`,
  'a name': `awk -v n=1 /X/ | gawk -F , -e /X/ | awk {print~X} | sed s/a/X/ | sed -n -e 1p -e /X/p | sed f -e s/X/b/ | perl -pe s/a/X/
    | sh -c sed~'s/a/X/' | busybox sed --expression=s/X/b/ | jq .X | sqlite3 db select~*~from~X | bash scripts/X.sh
    | sh wrap.sh awk /X/ f | vim -es -c /X | nvim +/X | sh -c awk~"/$1/" _ X | sh -c echo~"$(sed~s/a/$1/)" _ X | tool f(X)`,
  'no word': `sh X | sh -c X | sh -c a;~X | sh -c echo~"$(X)" | sh -c eval~X | python X | python -m X | node -r X a.js | node --import=X a.js
    | node --unknown value X | perl -MX a.pl | perl -e print~X | sed X | sed -n X,$p | sed s/a/b/X | awk X | awk -f X | jq X | sqlite3 db X
    | java -jar X | go run X | env X | env NODE_OPTIONS=X node a.js | sudo -u a X | timeout 5 X | xargs X | npx X | find . -exec X ; | git -c core.pager=X log
    | git config alias.a X | make -f X | make SHELL=X | docker exec -it box X | powershell -EncodedCommand X | ssh -o ProxyCommand=X a
    | bash -c eval~"$1" _ X | sh -c "$@" _ X | sh -c sh~-c~"$0" X | tar -I X | split --filter=X | rg --pre X a | vim -c X`,
};

test.each(Object.entries(LINES))('these places take %s', (expected, text) => {
  const lines = text.split(/\s+\| /);
  expect(lines.filter((line) => verdict(line) !== expected).map((line) => `${line}: ${verdict(line)}`)).toEqual([]);
});

test('any line can be read', () => {
  const words = Object.values(LINES).flatMap((text) => wordsOf(text.replace(/\s+/g, ' '), '_'));
  const some = fc.array(fc.constantFrom(...words, '', '"', "'", '--'), { maxLength: 4 });
  const holes = fc
    .constantFrom('X', '-X', '"X', 'a=X', '$(X', '\\X', '${X}', '#X')
    .map((one) => one.replace('X', HOLE));
  const programs = Object.values(LINES).flatMap((text) => text.split(/\s+\| /).map((line) => line.split(' ')[0]));
  fc.assert(
    fc.property(fc.constantFrom(...programs), some, holes, some, (program, before, hole, after) => {
      expect(() => commandPlace([program, ...before, hole, ...after], 'test')).not.toThrow();
    }),
    { numRuns: 5000 },
  );
});

test.each([
  ['awk -v n=1 /X/ f', 'a/{system("touch m")}/a'],
  ['perl -e 1; -e print~"X"', '";system("touch m");"'],
  ['sed -n s/X/main/p f', 'main/b/wm'],
  ['perl -ne print X', 'touch m|', 'f'],
  ['env -- perl -e print~@ARGV X', '-e;system("touch m")'],
  ['bash -c echo~main;~echo~$(($1+1)) _ X', 'a[$(touch m)]'],
  ['sh -c "$@" _ sh -c echo~X', 'a; touch m'],
  ['make -s X', 'A:=$(shell touch m)'],
])('%s runs with a harmless value, and not with %s', async (line, harmful, harmless = 'main') => {
  const box = project(tool(wordsOf(line, '{{x}}')), { f: 'main\n', Makefile: 'main:\n\techo main\n' });
  expect(await box.text('t', { x: harmful })).toContain('would become part of code');
  expect(existsSync(box.at('m'))).toBe(false);
  expect(await box.text('t', { x: harmless })).toContain('\nmain\n');
});

test('an argument chooses the program only if the schema narrows it', async () => {
  const run = (x) => project(tool(['sh', '{{x}}'], x), { 'a.sh': 'echo ran' }).text('t', { x: 'a.sh' });
  expect(await run({})).toContain('would choose the code that sh runs');
  expect(await run({ enum: ['a.sh'] })).toContain('\nran\n');
  expect(await run({ type: 'string', pattern: '^\\w+\\.sh$' })).toContain('\nran\n');
});

test('a link to an interpreter is that interpreter', async () => {
  const box = project(tool(['./mysh', '-c', '{{x}}']));
  symlinkSync('/bin/sh', box.at('mysh'));
  expect(await box.text('t', { x: 'touch m' })).toContain('would choose the code');
  expect(existsSync(box.at('m'))).toBe(false);
});

test('a variable that bears code takes no free text', async () => {
  const box = project(tool([process.execPath, '-p', '1'], {}, { NODE_OPTIONS: '--max-old-space-size={{x}}' }));
  expect(await box.text('t', { x: '99 --require ./m' })).toContain('NODE_OPTIONS');
  expect(await box.text('t', { x: '99' })).toContain('exit code 0');
});
