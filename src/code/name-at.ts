/** What `path:line:column` means: exactly the name that stands there, be it a declaration, a use or a local. */

import { ServerFailure } from '../languages/common/failure.ts';
import { isFunction, isProse } from '../languages/common/model.ts';
import type { CodeCall } from './call.ts';
import { type SearchedName, searchedNameOf } from './references.ts';
import { exactMatches } from './resolve.ts';
import type { Site } from './servers/loaded-server.ts';
import type { SourceFile } from './source-file.ts';
import { parseSymbolName } from './symbol-name.ts';
import { type CodeSymbol, partsOf, symbolsOf } from './symbols.ts';

export type NameAt =
  | { target: SearchedName; symbol: CodeSymbol | undefined }
  /** Why it is not known what stands there. */
  | { doubt: string };

function wordAt(file: SourceFile, line: number, column: number): { name: string; at: number } | undefined {
  const word = [...file.lineText(line).matchAll(/#?[\p{L}\p{M}\p{N}_$]+/gu)].find(
    ({ index, 0: name }) => index < column && column <= index + name.length,
  );
  return word && { name: word[0], at: file.startOf(line) + word.index };
}

async function symbolDeclaredAt(code: CodeCall, { file, at }: Site): Promise<CodeSymbol | undefined> {
  const parts = file.language ? partsOf(file, await file.syntax()) : [];
  const part = parts.find(({ declaration: one }) => one.at <= at && at < one.at + one.name.length);
  if (!part) return undefined;
  const { containers, name } = part.declaration;
  const isIt = ({ parts: own }: CodeSymbol): boolean =>
    own.some((one) => one.file.path === file.path && one.declaration.at === part.declaration.at);
  const { named } = await exactMatches(code, { names: [...containers, name] });
  const meaningOf = file.language?.symbols.meaningOf;
  const alike = named.filter(({ declaration }) => meaningOf?.(declaration) === meaningOf?.(part.declaration));
  return symbolsOf(alike).find(isIt) ?? { parts: [part], main: part };
}

/** Undefined unless that is a place with a column, and with no name beside it. */
export async function nameAt(code: CodeCall, typed: string): Promise<NameAt | undefined> {
  const { names, place } = parseSymbolName(typed);
  if (place?.column === undefined || names.length > 0) return undefined;
  const file = (await code.sources.read((await code.readable(place.path)).path)) as SourceFile;
  const word = wordAt(file, place.line, place.column);
  if (!word || (file.language && isProse(await file.syntax(), word.at)))
    return { doubt: `No name of the code stands at ${typed}.` };
  const { name, at } = word;
  const declared = await symbolDeclaredAt(code, { file, at });
  if (declared) return { target: searchedNameOf(declared), symbol: declared };
  const found = await code.servers
    .ask(code, file.path, (server) => server.sites('definition', { file, at }, code.signal))
    .catch((error) => (error instanceof ServerFailure ? error : Promise.reject(error)));
  if (found instanceof ServerFailure)
    return { doubt: `It is not known what "${name}" at ${typed} is. ${found.message}` };
  // Past an alias, the definition has another name.
  const own = found.find((site) => site.file.text.startsWith(name, site.at) && !code.hides(site.file.path));
  const symbol = own && (await symbolDeclaredAt(code, own));
  if (symbol)
    return {
      target: (await code.servers.holds(own.file.path)) ? searchedNameOf(symbol) : { name, sites: [{ file, at }] },
      symbol,
    };
  const site = own?.file === file ? own : { file, at };
  const { declarations = [] } = file.language && own?.file === file ? await file.syntax() : {};
  const scope = declarations.findLast((one) => isFunction(one) && one.whole[0] <= site.at && site.at < one.whole[1]);
  return { target: { name, sites: [site], scope: scope?.whole }, symbol: undefined };
}
