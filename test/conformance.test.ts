import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { join } from 'node:path';
import { Server } from '@modelcontextprotocol/server';
import { load } from 'js-yaml';
import { expect, onTestFinished, vi } from 'vitest';
import { createEndpoint } from '../src/mcp/http/endpoint.ts';
import { guard } from '../src/mcp/http/guard.ts';
import { createServer } from '../src/mcp/server.ts';
import { NEWEST_NODE, PROJECT, testOnNewestNode } from './support/built.ts';
import { project } from './support/config.ts';
import { CONFIG, withFixtures } from './support/conformance-fixtures.ts';

const SUITE = join(PROJECT, 'node_modules/@modelcontextprotocol/conformance');
/** Freshet offers no completion or logging, and its tools ask the client nothing. */
const NOT_OFFERED = /completion|logging|sampling|elicitation|input-required/;

for (const revision of ['2025-11-25', '2026-07-28']) {
  testOnNewestNode(`it passes the conformance suite of ${revision}`, async () => {
    const fixtures = withFixtures(Server.prototype.setRequestHandler);
    const spy = vi.spyOn(Server.prototype, 'setRequestHandler').mockImplementation(fixtures);
    const { toolbox, workspace } = project(CONFIG, ['more/']);
    workspace.start();
    const create = (peer) => createServer(toolbox, {}, peer);
    const endpoint = createEndpoint(workspace, create, guard('127.0.0.1', 'token'));
    const server = createHttpServer((request, response) => {
      // The suite cannot be given a token.
      request.headers.authorization = 'Bearer token';
      endpoint.listener(request, response);
    }).listen(0, '127.0.0.1');
    onTestFinished(async () => {
      spy.mockRestore();
      await endpoint.close();
      server.close().closeAllConnections();
    });
    await once(server, 'listening');

    const url = `http://127.0.0.1:${server.address().port}/mcp`;
    const args = [join(SUITE, 'dist/index.js'), 'server', '--url', url, '--requirements', revision];
    const report = await new Promise((resolve) => execFile(NEWEST_NODE, args, (_, out, error) => resolve(out + error)));
    const required = load(readFileSync(join(SUITE, 'requirements', `${revision}.yaml`), 'utf8')).server;
    const offered = required.filter((name) => !NOT_OFFERED.test(name));
    expect(offered.length).toBeGreaterThan(20);
    expect(
      offered.filter((name) => !new RegExp(`✓ ${name}: [1-9]\\d* passed, 0 failed`).test(report)),
      report.slice(-6000),
    ).toEqual([]);
  });
}
