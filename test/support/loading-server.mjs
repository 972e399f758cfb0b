// A language server that finds nothing until it has loaded, and is at work again after each change.
// Its argument says how it tells of that. An error is a line with "bad", or with "worse" if only a check on saving finds it.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';

const [mode] = process.argv.slice(2);
const connection = createMessageConnection(process.stdin, process.stdout);
let isReady = false;
let tokens = 0;

const errors = (uri, word) =>
  readFileSync(fileURLToPath(uri), 'utf8')
    .split('\n')
    .flatMap((text, line) => {
      const start = { line, character: 0 };
      return text.includes(word) ? { range: { start, end: start }, severity: 1, message: word } : [];
    });
const push = (uri, diagnostics) => connection.sendNotification('textDocument/publishDiagnostics', { uri, diagnostics });

async function withProgress(ms, finish) {
  const token = ++tokens;
  connection.sendNotification('$/progress', { token, value: { kind: 'begin', title: 'Working' } });
  await sleep(ms);
  finish();
  connection.sendNotification('$/progress', { token, value: { kind: 'end' } });
}

async function load(loaded = () => {}) {
  const status = (quiescent) => connection.sendNotification('experimental/serverStatus', { health: 'ok', quiescent });
  const finish = () => {
    isReady = true;
    loaded();
  };
  isReady = false;
  if (mode !== 'status') return withProgress(1500, finish);
  status(false);
  await sleep(1500);
  finish();
  status(true);
}

connection.onRequest('initialize', ({ capabilities }) => {
  if (!capabilities.window?.workDoneProgress) process.exit(1);
  const diagnosticProvider = mode === 'push' ? undefined : {};
  return { capabilities: { diagnosticProvider, textDocumentSync: { save: mode === 'status' } } };
});
connection.onNotification('initialized', () => mode === 'push' || load());
connection.onNotification('workspace/didChangeWatchedFiles', () => mode === 'push' || load());
connection.onNotification('textDocument/didOpen', ({ textDocument: { uri } }) => {
  if (mode !== 'push') return;
  load(() => push(uri, errors(uri, 'bad')));
  push(uri, []);
});
connection.onNotification('textDocument/didSave', ({ textDocument: { uri } }) =>
  withProgress(1500, () => push(uri, errors(uri, 'worse'))),
);
connection.onRequest('textDocument/diagnostic', ({ textDocument: { uri } }) => ({
  kind: 'full',
  items: isReady ? errors(uri, 'bad') : [],
}));
connection.listen();
