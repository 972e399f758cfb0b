// A language server that takes a second to find one error in any file. It never answers for references.
import { setTimeout as sleep } from 'node:timers/promises';
import { createMessageConnection } from 'vscode-jsonrpc/node';

const connection = createMessageConnection(process.stdin, process.stdout);
const start = { line: 0, character: 0 };
let asked = 0;
connection.onRequest('initialize', () => ({ capabilities: { diagnosticProvider: {} } }));
connection.onRequest('textDocument/diagnostic', () =>
  sleep(1000, { kind: 'full', items: [{ range: { start, end: start }, message: `Question ${++asked}` }] }),
);
connection.onRequest('textDocument/references', () => new Promise(() => {}));
connection.listen();
