import { dirname, extname } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { listSome } from '../../base/text.ts';
import { placesOf } from '../../code/mentions.ts';
import { referencesOf, reportDoubts, searchedNameOf } from '../../code/references.ts';
import type { Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { type Part, stretchesOf } from '../../code/symbols.ts';
import { isType } from '../../languages/common/model.ts';
import type { Draft } from '../draft.ts';
import { indentAt } from '../layout.ts';
import { type SymbolSelector, selectedSymbol } from '../targets.ts';
import { holderOf, insertInto, namesFile } from './add-member.ts';
import { conditionalIn } from './conditionals.ts';
import { isOutside, removeParts } from './delete-symbol.ts';
import { writeFile } from './files.ts';
import type { Import } from './imports.ts';
import { addImport, importsOf } from './imports.ts';
import { mentionsThroughModule } from './leftovers.ts';
import { Mover, usesWord } from './mover.ts';

/** What a new file needs before its first declaration. */
function headerFor({ file }: Part): string {
  const header = /^(?:package .*|namespace [\w.\\]+(?=\s*[;{]))/m.exec(file.text)?.[0].trim() ?? '';
  const line = header && `${header}${header.startsWith('namespace') ? ';' : ''}\n`;
  return file.language?.id === 'php' ? `<?php\n\n${line}` : line;
}

export async function moveSymbol(draft: Draft, args: SymbolSelector & { destination: string }): Promise<void> {
  const { code } = draft;
  const symbol = await selectedSymbol(draft, args);
  const { main } = symbol;
  const { file, declaration } = main;
  const parts = symbol.parts.filter((part) => part.file === file);
  const isInGoGroup =
    file.language?.id === 'go' &&
    declaration.parent < 0 &&
    !/^(func|type|var|const)\b/.test(file.text.slice(declaration.head, declaration.head + 6));
  if (declaration.share || isInGoGroup)
    throw new UserError(`${declaration.name} shares its statement with others. Split that first.`);
  const isConditional = conditionalIn(file);
  if (isConditional(declaration.at))
    code.notes.add(`Left to do: ${declaration.name} stood in an #if block, whose condition did not move with it.`);
  const text = stretchesOf(parts)
    .map(({ span }) => indentAt(file, span[0]) + file.text.slice(...span))
    .join('\n\n');
  const target = searchedNameOf(symbol);
  const references = await referencesOf(code, target);
  reportDoubts(code, target, references);

  const isToFile = namesFile(args.destination);
  if (isToFile && !(await code.sources.read(await draft.host.writable(args.destination))))
    await writeFile(draft, { path: args.destination, content: headerFor(main) });
  const before = await holderOf(draft, args.destination, text, {});
  const { path } = before.file;
  if (before.file.language?.family !== file.language?.family)
    throw new UserError(`A symbol cannot move from a ${extname(file.path)} file to a ${extname(path)} file.`);
  if (before.members.some((member) => member.declaration === declaration))
    throw new UserError(`${declaration.name} is there already.`);
  if (before.declaration && !isOutside(symbol)({ file: before.file, at: before.declaration.at }))
    throw new UserError('A symbol cannot move into itself.');
  const dotted =
    file.language?.id === 'python' && path !== file.path
      ? await mentionsThroughModule(code, file.path, [...declaration.containers, declaration.name])
      : [];
  removeParts(draft, parts);
  await insertInto(draft, await holderOf(draft, args.destination, text, {}), text);

  let left: Site[] = references.sites.filter(isOutside(symbol));
  const wasMember =
    main.syntax.declarations[declaration.parent] !== undefined && isType(main.syntax.declarations[declaration.parent]);
  const moved = file.withText(text.trimStart());
  if (path !== file.path && /^(typescript|python)$/.test(file.language?.family ?? '')) {
    const mover = new Mover(draft, file.path, path);
    await mover.carryImports(main, moved);
    const users = isToFile && !wasMember ? [...new Set(left.map((site) => site.file.path))] : [];
    for (const user of users)
      if (await mover.redirect(user, declaration.name)) left = left.filter((site) => site.file.path !== user);
    await mover.dropUnusedImports(moved);
    await mover.checkCycles();
  } else if (path !== file.path) {
    const namespaceOf = ({ text: source, language }: SourceFile): string | undefined =>
      language?.id === 'csharp' ? /^namespace ([\w.]+)/m.exec(source)?.[1] : undefined;
    const [old, home] = [file, before.file].map(namespaceOf);
    const isInScope = (name: string): boolean => `${home}.`.startsWith(`${name}.`);
    if (old && !isInScope(old)) await addImport(draft, (await code.sources.read(path)) as SourceFile, old);
    const isNeeded = ({ module, span }: Import): boolean => !isInScope(module) && !isConditional(span[0]);
    for (const one of (await importsOf(file)).filter(isNeeded)) {
      const isGo = file.language?.id === 'go';
      for (const item of isGo && one.names.length > 0
        ? one.names.map(({ span }) => file.text.slice(...span))
        : [one.text]) {
        // In Go, an import that is not used is an error.
        const local = /^(?:import )?(\w+) "|([\w-]+)(?:\/v\d+)?"$/.exec(item)?.slice(1).find(Boolean) ?? '';
        if (!isGo || (await usesWord(moved, local)))
          await addImport(draft, (await code.sources.read(path)) as SourceFile, item);
      }
    }
    const keepsScope =
      isToFile &&
      !wasMember &&
      (file.language?.id === 'go'
        ? dirname(path) === dirname(file.path)
        : headerFor(main) !== '' && headerFor(main) === headerFor({ ...main, file: before.file }));
    if (keepsScope) left = [];
  }
  const places = placesOf(
    code,
    [...left, ...dotted].filter((site) => !code.hides(site.file.path)),
  );
  if (places.length > 0)
    code.notes.add(`Left to do: these uses were not changed (lines as before the move): ${listSome(places, 20)}.`);
}
