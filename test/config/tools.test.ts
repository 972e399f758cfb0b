import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { rawServer } from '../support/built.ts';
import { echo, project, yaml } from '../support/config.ts';
import { serve } from '../support/http.ts';
import { folder } from '../support/sandbox.ts';

const takes = (properties, more) => ({ schema: { properties, ...more } });
const shell = (id, script, more) => ({ id, description: id, commands: [{ cmd: 'sh', args: ['-c', script] }], ...more });
const X = takes({ x: { type: 'string' } });

function isRunning(pidFile) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${readFileSync(pidFile, 'utf8').trim()}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe('run tools', () => {
  test('apply defaults, and pass no flag for an omitted argument', async () => {
    const args = ['{{count}}', { name: '--force', when: '{{force}}' }, '{{optional}}'];
    const box = project({
      tools: [
        echo('t', args, takes({ count: { type: 'integer', default: 5 }, force: { type: 'boolean' }, optional: {} })),
      ],
    });
    expect(await box.argv('t', {})).toEqual(['5']);
    expect(await box.argv('t', { count: '7', force: true, optional: { a: [1] } })).toEqual([
      '7',
      '--force',
      '{"a":[1]}',
    ]);
  });

  test('pass values as they are', async () => {
    const box = project(`tools:
  - id: t
    description: T
    schema: {properties: {a: {}, b: {default: no}}}
    commands: [{cmd: ${process.execPath}, args: [-p, "JSON.stringify(process.argv.slice(1))", "{{a}}", 1.0, 007, 5, True, ~]}]
`);
    const texts = fc.sample(
      fc.string({ unit: 'grapheme' }).filter((text) => !/^-|\0/.test(text)),
      8,
    );
    for (const a of ['1.0', 0.125, '{{b}}', '${HOME}', 'a b; "c"\n', '', ...texts]) {
      expect(await box.argv('t', { a })).toEqual([`${a}`, '1.0', '007', '5', 'True', '~']);
    }
  });

  test('validate before anything starts', async () => {
    const schema = takes(
      { n: { type: 'integer', maximum: 3 }, extra: {} },
      { required: ['n'], flexibleArg: 'extra', blockedProperties: ['secret'] },
    );
    const box = project({ tools: [shell('disk-usage', 'touch ran; echo {{n}} {{more}}', schema)] });
    expect(await box.text('disk-usage', {})).toContain('required property "n"');
    expect(await box.text('disk-usage', { n: 4 })).toMatch(/n: 4 is greater than 3/);
    expect(await box.text('disk-usage', { n: 1, extra: '{"secret": 1}' })).toContain('secret is not allowed');
    expect(await box.text('disk_usage', {})).toContain('Did you mean "disk-usage"');
    expect(existsSync(box.at('ran'))).toBe(false);
    expect(await box.text('disk-usage', { n: 1, extra: { n: 2, more: 'yes' } })).toContain('\n1 yes\n');
  });

  test.each([
    ['sh', ['-c', 'echo {{x}}']],
    ['bash', ['-euo', 'pipefail', '-c', 'echo "{{x}}"']],
    ['env', ['A=1', '/bin/sh', '-ec', '--', 'echo {{x}}']],
    [process.execPath, ['--eval=console.log("{{x}}")']],
  ])('never let an argument become code: %s %j', async (cmd, args) => {
    const box = project({
      tools: [
        {
          id: 't',
          description: '',
          ...X,
          commands: [
            { cmd: 'touch', args: ['first'] },
            { cmd, args },
          ],
        },
      ],
    });
    for (const x of ['a; touch m', '$(touch m)', '"', 'a b'])
      expect(await box.text('t', { x })).toContain('env: {X: "{{x}}"}');
    expect(await box.find('file:')).toEqual(['context.yaml']);
    expect(await box.text('t', { x: 'main' })).toContain('\nmain\n');
  });

  test('carry any text through env, and leave the variables of a script to its shell', async () => {
    vi.stubEnv('OUTER', '$(touch m)');
    const box = project({
      tools: [shell('t', 'for f in 1; do echo "${X}" "${OUTER}" ${f:-none}; done', { ...X, env: { X: '{{x}}' } })],
    });
    expect(await box.text('t', { x: 'a; touch m' })).toContain('\na; touch m $(touch m) 1\n');
  });

  test('never let an argument become an option, unless the author allows it', async () => {
    const tools = [
      echo('plain', ['{{x}}'], X),
      echo('joined', ['{{none}}{{x}}'], takes({ x: {}, none: {} })),
      echo('dashes', ['--', '{{x}}'], X),
      echo('value', ['--name={{x}}'], X),
      echo('choice', ['{{x}}'], takes({ x: { enum: ['--output=m'] } })),
      echo('number', ['{{x}}'], takes({ x: { type: 'number' } })),
    ];
    const box = project({ tools });
    for (const id of ['plain', 'joined'])
      expect(await box.text(id, { x: '--output=m' })).toContain('take it for an option');
    for (const id of ['dashes', 'value', 'choice'])
      expect((await box.argv(id, { x: '--output=m' })).at(-1)).toContain('--output=m');
    expect(await box.argv('number', { x: -1 })).toEqual(['-1']);
  });

  test('keep a working folder that an argument chooses inside the roots', async () => {
    const box = project({ tools: [shell('t', 'pwd', { ...X, workingDir: 'sub/{{x}}' })] }, ['sub/a/']);
    expect(await box.text('t', { x: 'a' })).toContain(box.at('sub/a'));
    expect(await box.text('t', { x: '../..' })).toContain('outside the roots');
  });

  test('stop at the first failure, unless told to go on, and show each output once', async () => {
    const commands = [
      { cmd: 'sh', args: ['fail.sh'] },
      { cmd: 'skipped', when: 'no' },
      { cmd: 'no such' },
      { cmd: 'true' },
    ];
    const tools = [
      { id: 'stop', description: '', commands },
      { id: 'go', description: '', commands, continueOnError: true },
    ];
    const box = project({ tools }, { 'fail.sh': 'echo out; echo err >&2; exit 3' });
    expect(await box.call('stop')).toMatchObject({
      isError: true,
      text: '$ sh fail.sh\nout\nerr\n[exit code 3]\n[2 later steps not run]',
    });
    expect(await box.text('go')).toMatch(
      /\[could not start: no such was not found; cmd is the executable alone.*\n\$ true\n\[exit code 0\]$/,
    );
  });

  test('that hang, flood or are cancelled are stopped with their children', async () => {
    vi.stubEnv('MCP_TOOL_MAX_RUNTIME', '0.6');
    const stubborn = 'trap "" TERM; sleep 600 & echo $! > pid; wait';
    const box = project({
      tools: [
        shell('hang', stubborn),
        shell('long', stubborn, { timeout: 600 }),
        shell('flood', 'yes', { timeout: 30 }),
        shell('reads', 'cat'),
      ],
    });
    const progress = vi.fn();
    expect(await box.call('hang', {}, { progress })).toMatchObject({
      isError: true,
      text: expect.stringContaining('timed out after 0.6 s'),
    });
    expect(progress).toHaveBeenCalledWith(expect.stringContaining('1 of 1: sh'));
    await expect.poll(() => isRunning(box.at('pid'))).toBe(false);

    const controller = new AbortController();
    const cancelled = box.call('long', {}, { signal: controller.signal });
    await expect.poll(() => isRunning(box.at('pid'))).toBe(true);
    controller.abort();
    expect((await cancelled).text).toContain('cancelled');
    await expect.poll(() => isRunning(box.at('pid'))).toBe(false);

    const flood = await box.text('flood');
    expect(flood).toMatch(/characters left out.*its output passed 16 MB/s);
    expect(flood.length).toBeLessThan(40_000);
    expect(await box.text('reads')).toContain('exit code 0');
  });

  test.each(['SIGKILL', 'SIGTERM'])('leave nothing behind when the server gets %s', async (signal) => {
    const disk = folder({ 'context.yaml': yaml({ tools: [shell('t', 'sleep 600 & echo $! > pid; wait')] }) });
    const { child, text, exited } = rawServer(['server', '-c', disk.root]);
    void text('t');
    await expect.poll(() => isRunning(disk.at('pid')), { timeout: 5000 }).toBe(true);
    child.kill(signal);
    await exited;
    await expect.poll(() => isRunning(disk.at('pid'))).toBe(false);
  });

  test('are taken away by the switches, and by --read-only', async () => {
    const config = {
      tools: [echo('run'), { id: 'get', description: '', type: 'http', requests: [{ url: 'http://127.0.0.1:1' }] }],
    };
    const offered = async (files, options) => {
      const tools = await project(config, files, options).toolbox.list();
      return tools.filter((tool) => tool.group === 'config').map((tool) => tool.name);
    };
    expect(await offered({})).toEqual(['run', 'get']);
    expect(await offered({}, { readOnly: true })).toEqual(['get']);
    expect(await offered({ '.env': 'MCP_TOOL_COMMAND_EXECUTION=false' })).toEqual(['get']);
    vi.stubEnv('MCP_CUSTOM_TOOLS_ENABLE', '0');
    expect(await offered({})).toEqual([]);
  });
});

describe('http tools', () => {
  const http = (request, more) => ({
    tools: [{ id: 't', description: '', type: 'http', requests: [request], ...more }],
  });

  test('keep an argument in its segment, and send no undeclared one', async () => {
    vi.stubEnv('KEY', 'hunter2');
    const { url, requests } = await serve(() => '{"ok":true}');
    const box = project(
      http({ url: `${url}/items/{{id}}?key=\${KEY}`, query: { fixed: 1 } }, takes({ id: {}, key: {} })),
    );
    const reply = await box.text('t', { id: '../x?y=1#', key: 'mine', undeclared: 'no', KEY: 'no' });
    expect(requests[0].url).toBe('/items/..%2Fx%3Fy%3D1%23?key=hunter2&id=..%2Fx%3Fy%3D1%23&fixed=1');
    expect(reply).toBe(`$ GET ${url}/items/..%2Fx%3Fy%3D1%23?key=\${KEY}\n{"ok":true}\n[status 200]`);
    expect(await box.text('t', { id: '..' })).toContain('another path');
    expect(await box.text('t', {})).toContain('needs "id"');
  });

  test.each(['POST', 'put', 'PATCH', 'DELETE'])('send a typed body with %s', async (method) => {
    const { url, requests } = await serve(() => [422, {}, 'no']);
    const request = {
      url,
      method,
      headers: { 'X-Token': '{{token}}' },
      body: { nested: { count: '{{n}}', text: '"{{n}}"' } },
    };
    const box = project(http(request, takes({ n: { type: 'number' }, token: {} })));
    expect(await box.call('t', { n: 1.5, token: 'abc' })).toMatchObject({
      isError: true,
      data: { results: [{ status: 422 }] },
    });
    expect(requests[0]).toMatchObject({
      method: method.toUpperCase(),
      headers: { 'x-token': 'abc', 'content-type': 'application/json' },
    });
    expect(JSON.parse(requests[0].body)).toEqual({ n: 1.5, nested: { count: 1.5, text: '"1.5"' } });
    expect(await box.text('t', { token: 'a\r\nX-Other: b' })).toContain('line break');
  });

  test('drop the headers on a redirect to another origin', async () => {
    const other = await serve();
    const first = await serve(({ url }) => [302, { location: url === '/' ? '/same' : other.url }, '']);
    expect(await project(http({ url: first.url, headers: { 'X-Key': 'k' } })).text('t')).toContain('ok');
    expect([...first.requests, ...other.requests].map(({ headers }) => headers['x-key'])).toEqual([
      'k',
      'k',
      undefined,
    ]);
  });

  test('give up on a server that does not answer', async () => {
    const { url } = await serve(() => undefined);
    expect(await project(http({ url }, { timeout: 0.2 })).text('t')).toContain('No answer came within 0.2 s');
  });
});
