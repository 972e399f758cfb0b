/**
 * A language server on the libraries of TypeScript 6 and older. Unlike `tsserver`, it is told which project a file belongs to
 * and what has changed, so its answers depend neither on earlier questions nor on watchers. It loads no plugins.
 */

import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import type * as lsp from 'vscode-languageserver-protocol';
import { lastUsed } from '../../../base/collections.ts';
import { move, organizeImports, rename } from './edits.ts';
import { fileErrors, outsiderErrors, projectErrors } from './errors.ts';
import { locations } from './navigation.ts';
import { FILE_CHANGED, type HostSetup, type InProjects, LOOKUPS, OUTSIDER_ERRORS, PROJECT_ERRORS } from './protocol.ts';
import { type Held, Services } from './services.ts';

type About = InProjects & { textDocument: lsp.TextDocumentIdentifier; position?: lsp.Position };

const rpc = createMessageConnection(process.stdin, process.stdout);
const pathOf = (uri: string): string => resolve(fileURLToPath(uri));
/** A look at a symbol's references is often followed by its rename or deletion, which asks for them again. */
const answers = lastUsed<object>(16);
let services: Services;

function onQuestion<Params>(method: string, answer: (home: Held, at: number, params: Params) => object): void {
  rpc.onRequest(`textDocument/${method}`, (params: About & Params) => {
    const key = JSON.stringify([method, services.disk.version, params]);
    const known = answers.get(key);
    if (known) return known;
    const home = services.homeOf(pathOf(params.textDocument.uri), params);
    const { position = { line: 0, character: 0 } } = params;
    if (!home) return null;
    const found = answer(home, services.places.offsetOf(home.name, position), params);
    answers.set(key, found);
    return found;
  });
}

rpc.onRequest('initialize', ({ initializationOptions }: { initializationOptions: HostSetup }) => {
  services = new Services(initializationOptions);
  return { capabilities: {} };
});

rpc.onNotification('textDocument/didOpen', ({ textDocument }: lsp.DidOpenTextDocumentParams) =>
  services.disk.show(pathOf(textDocument.uri), textDocument.text),
);
rpc.onNotification('textDocument/didChange', ({ textDocument, contentChanges }: lsp.DidChangeTextDocumentParams) =>
  services.disk.show(pathOf(textDocument.uri), contentChanges[0].text),
);
rpc.onNotification('textDocument/didClose', ({ textDocument }: lsp.DidCloseTextDocumentParams) =>
  services.disk.show(pathOf(textDocument.uri), undefined),
);
rpc.onNotification('workspace/didChangeWatchedFiles', ({ changes }: lsp.DidChangeWatchedFilesParams) => {
  for (const { uri, type } of changes) services.disk.refresh(pathOf(uri), type !== FILE_CHANGED);
});

for (const question of ['definition', 'references', 'implementation'] as const)
  onQuestion(question, (home, at) => locations(services, question, home, at));
onQuestion<lsp.RenameParams>('rename', (home, at, { newName }) => rename(services, home, at, newName));
onQuestion('codeAction', (home) => organizeImports(services, home));
rpc.onRequest('workspace/willRenameFiles', ({ files: [{ oldUri, newUri }] }: lsp.RenameFilesParams) =>
  move(services, pathOf(oldUri), pathOf(newUri)),
);
rpc.onRequest('textDocument/diagnostic', ({ textDocument, projects }: About) =>
  fileErrors(services, pathOf(textDocument.uri), projects),
);
rpc.onRequest(OUTSIDER_ERRORS, ({ textDocument, near }: Required<About>) =>
  outsiderErrors(services, pathOf(textDocument.uri), near),
);
rpc.onRequest(PROJECT_ERRORS, ({ projects }: InProjects) => projectErrors(services, projects));
rpc.onRequest(LOOKUPS, (_: object) => services.disk.takeLookups());

rpc.onClose(() => process.exit());
rpc.listen();
