/** Renames, moves and the order of imports. */

import { basename } from 'node:path';
import type TS from 'typescript-5.9';
import type * as lsp from 'vscode-languageserver-protocol';
import { withoutExtension, withSlashes } from '../../../base/paths.ts';
import { spellingsOf } from '../projects/links.ts';
import { acrossProjects } from './navigation.ts';
import type { Held, Services } from './services.ts';

type FileChange = TS.TextChange & { fileName: string };

function flattened(files: readonly TS.FileTextChanges[]): FileChange[] {
  return files.flatMap(({ fileName, textChanges }) => textChanges.map((change) => ({ fileName, ...change })));
}

function workspaceEdit({ places }: Services, all: FileChange[]): lsp.WorkspaceEdit {
  const changes: Record<string, lsp.TextEdit[]> = {};
  for (const { fileName, span, newText } of all) {
    changes[places.uriOf(fileName)] ??= [];
    changes[places.uriOf(fileName)].push({ range: places.rangeOf(fileName, span), newText });
  }
  return { changes };
}

export function rename(services: Services, home: Held, at: number, newName: string): lsp.WorkspaceEdit {
  const info = home.service.language.getRenameInfo(home.name, at, { allowRenameOfImportPath: false });
  if (!info.canRename) throw new Error(info.localizedErrorMessage);
  const found = acrossProjects(services, home, at, ({ service, name }, offset) => ({
    found: service.language.findRenameLocations(name, offset, false, false, true) ?? [],
  }));
  // What `require` gives a name of its own keeps it.
  const textAt = ({ fileName, textSpan: { start, length } }: TS.DocumentSpan): string | undefined =>
    services.disk.readFile(fileName)?.slice(start, start + length);
  const name = textAt({ fileName: home.name, textSpan: info.triggerSpan });
  const changes = found
    .filter((one) => textAt(one) === name)
    .map(({ fileName, textSpan, prefixText = '', suffixText = '' }) => ({
      fileName,
      span: textSpan,
      newText: prefixText + newName + suffixText,
    }));
  return workspaceEdit(services, changes);
}

export function move(services: Services, from: string, to: string): lsp.WorkspaceEdit {
  const { disk, places, loose, setup } = services;
  const [olds, news] = [from, to].map((path) => spellingsOf(setup.links, path).map(withSlashes));
  const changes = new Map<string, FileChange>();
  // An import of a workspace package names what is built, wherever the source of that is.
  const namesBuiltPackage = ({ fileName, span }: FileChange): boolean => {
    const specifier = `${disk.readFile(fileName)?.slice(span.start, span.start + span.length)}/`;
    return setup.builtPackages.some(({ name }) => specifier === `${name}/`);
  };
  const hasLooseUsers = loose.mentions([basename(withoutExtension(from))]);
  for (const service of [...services.active, ...(hasLooseUsers ? [loose] : [])]) {
    services.makeRoom();
    for (const [at, old] of olds.entries()) {
      const fresh = olds.length === news.length ? news[at] : news[0];
      for (const change of flattened(service.language.getEditsForFileRename(old, fresh, {}, {}))) {
        const key = `${change.span.start} ${places.pathOf(change.fileName)}`;
        if (!changes.has(key) && !namesBuiltPackage(change) && !service.isDuplicate(change.fileName))
          changes.set(key, change);
      }
    }
  }
  return workspaceEdit(services, [...changes.values()]);
}

export function organizeImports(services: Services, { service, name }: Held): lsp.CodeAction[] {
  const format = service.ts.getDefaultFormatCodeSettings('\n');
  const changes = service.language.organizeImports({ type: 'file', fileName: name }, format, {});
  return [
    { title: 'Organize imports', kind: 'source.organizeImports', edit: workspaceEdit(services, flattened(changes)) },
  ];
}
