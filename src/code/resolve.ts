/** Finds the symbols that a name stands for. */

import { sep } from 'node:path';
import { UserError } from '../base/errors.ts';
import { type Gap, type GapPlace, Gaps, renderGap } from '../base/gaps.ts';
import { escapeRegExp } from '../base/glob.ts';
import { withoutExtension } from '../base/paths.ts';
import { nearest } from '../base/text.ts';
import { type Declaration, enclosing, type FileSyntax, isProse } from '../languages/common/model.ts';
import type { Language } from '../languages/language.ts';
import { LANGUAGES } from '../languages/registry.ts';
import type { CodeCall } from './call.ts';
import { declaringFiles, MAX_PARSED_FILES, mapFiles, mapParsed, offsetsOfWord, sourceFiles } from './candidates.ts';
import { declaringInText, declaringPatterns } from './declaring.ts';
import type { SourceFile } from './source-file.ts';
import { parseSymbolName, type SymbolName, sameParameters } from './symbol-name.ts';
import { type CodeSymbol, describePart, type Part, partsOf, symbolsOf } from './symbols.ts';

const MAX_CANDIDATES = 30;

/** The declarations in the files that might declare a name which `source` matches. */
export async function declarationsNear(
  code: CodeCall,
  source: string,
  options: { path?: string; isWhole: boolean; ignoresCase: boolean; orWholeIfOver?: number; onlyNames?: boolean },
  keep: (declaration: Declaration) => boolean,
): Promise<Part[]> {
  const paths = await declaringFiles(await code.search(options.path), { ...options, source });
  if (paths.length > (options.orWholeIfOver ?? paths.length)) {
    code.gaps.add({
      code: 'limit',
      message: `${paths.length} files hold that text, so only those with it as a whole word were parsed.`,
      remedy: 'Pass path, or a longer name.',
    });
    return declarationsNear(code, source, { ...options, isWhole: true, orWholeIfOver: undefined }, keep);
  }
  code.expect?.(paths);
  if (options.onlyNames && paths.length <= MAX_PARSED_FILES) {
    const patterns = new Map(
      LANGUAGES.filter(({ symbols }) => symbols.topLevelEnd).map((one) => [
        one as Language | undefined,
        declaringInText({ ...options, source }, one),
      ]),
    );
    return mapFiles(code, paths, async (file) => {
      const pattern = patterns.get(file.language);
      const offsets = pattern ? [...file.text.matchAll(pattern)].map(({ index }) => index) : [];
      return partsOf(file, await file.syntaxAround(offsets)).filter(({ declaration }) => keep(declaration));
    });
  }
  return mapParsed(code, paths, (file, syntax) => partsOf(file, syntax).filter(({ declaration }) => keep(declaration)));
}

/** Whether the names are the end of its dotted name, which the path of its file may continue. */
export function endsWithNames(
  { file, declaration }: Part,
  names: string[],
  fold = (name: string): string => name,
): boolean {
  const own = [...declaration.containers, declaration.name];
  const modules = withoutExtension(file.path)
    .split(sep)
    .filter((name) => name !== file.language?.symbols.folderFile);
  const ends = (all: string[]): boolean =>
    names.every((name, at) => fold(all[all.length - names.length + at] ?? '') === fold(name));
  return ends(own) || ends([...modules, ...own]) || ends([...modules.slice(0, -1), ...own]);
}

/** Of several matches, those that the caller most likely means. */
function preferred(parts: Part[], { names, parameters }: SymbolName): Part[] {
  const preferences = [
    ({ declaration }: Part) => !declaration.isLocal,
    // A stub goes with its source.
    ({ file }: Part) =>
      file.language?.symbols.stubOf?.(file.path) !== file.path ||
      !parts.some(
        (other) => other.file !== file && other.file.language?.symbols.stubOf?.(other.file.path) === file.path,
      ),
    // `Cart` is the type; its constructor is `Cart.Cart` or `Cart(int)`.
    ({ declaration }: Part) =>
      declaration.kind !== 'constructor' || parameters !== undefined || names.at(-2) === names.at(-1),
  ];
  return preferences.reduce((left, test) => (left.some(test) ? left.filter(test) : left), parts);
}

function withParameters(parts: Part[], { parameters }: SymbolName, isLoose: boolean): Part[] {
  if (!parameters) return parts;
  return parts.filter(({ file, declaration }) =>
    declaration.parameters
      ? sameParameters(parameters, declaration.parameters, isLoose)
      : !file.language?.symbols.hasOverloads,
  );
}

async function atPlace(code: CodeCall, { names, parameters, place }: SymbolName): Promise<Part[]> {
  const { path: typed, line } = place as NonNullable<typeof place>;
  const file = (await code.sources.read((await code.readable(typed)).path)) as SourceFile;
  const syntax = await file.syntax();
  const all = partsOf(file, syntax);
  const named = withParameters(
    all.filter((part) => endsWithNames(part, names)),
    { names, parameters },
    false,
  );
  const onLine = named.filter(({ declaration }) => file.lineOf(declaration.at) === line);
  // With a name, the line only tells parts apart: it may have moved since it was printed.
  if (names.length > 0) return onLine.length > 0 ? onLine : named;
  if (onLine.length > 0) return onLine.filter(({ declaration }) => declaration.parent === onLine[0].declaration.parent);
  const around =
    line <= file.lineCount && enclosing(syntax, file.startOf(line) + Math.max(0, file.lineText(line).search(/\S/)));
  if (!around) throw new UserError(`No declaration is at ${typed}:${line}. outline lists those of the file.`);
  return all.filter(({ declaration }) => declaration === around);
}

export class NoSuchSymbol extends UserError {
  constructor(
    message: string,
    /** What was most likely meant. A read may take it, and an edit must not. */
    readonly guess: CodeSymbol | undefined,
    /** Why it may exist all the same. */
    readonly doubt: Gap | undefined,
    /** Those whose names are nearest, one a line. */
    readonly nearest: string,
  ) {
    super(message);
  }
}

/** The word by which a declaration can be found in text. */
function wordOf(name: string): string {
  return escapeRegExp(/^operator\b|[\p{L}\p{N}_]+/u.exec(name)?.[0] ?? name);
}

async function nearMatches(code: CodeCall, wanted: SymbolName, path: string | undefined): Promise<Part[]> {
  const last = wanted.names.at(-1) as string;
  const lower = (name: string): string => name.toLowerCase();
  // One slip leaves half of the name as it was.
  const middle = Math.ceil(last.length / 2);
  const source =
    last.length < 6 ? wordOf(last) : [last.slice(0, middle - 1), last.slice(middle + 1)].map(escapeRegExp).join('|');
  const options = { path, isWhole: last.length < 6, ignoresCase: true };
  const holder = wanted.names.at(-2);
  const isNear = ({ name }: Declaration): boolean => nearest(last, [name]) !== undefined;
  const quiet = { ...code, gaps: new Gaps() };
  const inHolder = holder ? await declarationsNear(quiet, wordOf(holder), { ...options, isWhole: true }, isNear) : [];
  const holds = (part: Part): boolean =>
    endsWithNames(part, [...wanted.names.slice(0, -1), part.declaration.name], lower);
  const near = inHolder?.some(holds) ? inHolder.filter(holds) : await declarationsNear(quiet, source, options, isNear);
  const best =
    nearest(
      last,
      near.map(({ declaration }) => declaration.name),
    ) ?? '';
  return near.filter(({ declaration }) => lower(declaration.name) === lower(best));
}

/** Where the name may be declared in code that does not parse. */
async function unparsedPlaces(code: CodeCall, name: string, path: string | undefined): Promise<GapPlace[]> {
  const search = await code.search(path);
  const places: GapPlace[][] = [];
  for (const { extensions, pattern } of declaringPatterns({
    source: wordOf(name),
    isWhole: true,
    ignoresCase: false,
  })) {
    const paths = await sourceFiles(search, extensions, pattern);
    const placesIn = (file: SourceFile, syntax: FileSyntax): GapPlace[] =>
      offsetsOfWord(file, name)
        .filter(
          (at) =>
            syntax.errors.length > 0 && !isProse(syntax, at) && pattern.regex.test(file.lineText(file.lineOf(at))),
        )
        .map((at) => ({ path: code.display(file.path), line: file.lineOf(at) }));
    places.push(await mapParsed({ ...code, gaps: new Gaps() }, paths, placesIn));
  }
  return places.flat();
}

function listed(code: CodeCall, symbols: CodeSymbol[]): string {
  const more =
    symbols.length > MAX_CANDIDATES ? [`and ${symbols.length - MAX_CANDIDATES} more; pass path to narrow it`] : [];
  return [...symbols.slice(0, MAX_CANDIDATES).map(({ main }) => describePart(code, main)), ...more].join('\n');
}

export function ambiguity(code: CodeCall, typed: string, symbols: CodeSymbol[]): UserError {
  return new UserError(`"${typed}" is ambiguous. Pass one of these as the symbol:\n${listed(code, symbols)}`);
}

/** The declarations with exactly this name. */
export async function exactMatches(
  code: CodeCall,
  wanted: SymbolName,
  path?: string,
): Promise<{ named: Part[]; matches: Part[] }> {
  const last = wanted.names.at(-1) as string;
  const options = { path, isWhole: true, ignoresCase: false };
  const all = await declarationsNear(
    code,
    wordOf(last),
    options,
    ({ name }) => name.replaceAll(' ', '') === last.replaceAll(' ', ''),
  );
  const named = all.filter((part) => endsWithNames(part, [...wanted.names.slice(0, -1), part.declaration.name]));
  return { named, matches: preferred(withParameters(named, wanted, false), wanted) };
}

export async function resolveSymbol(code: CodeCall, typed: string, path?: string): Promise<CodeSymbol> {
  const wanted = parseSymbolName(typed);
  const { named, matches } = wanted.place
    ? { named: [], matches: await atPlace(code, wanted) }
    : await exactMatches(code, wanted, path);
  const symbols = symbolsOf(matches);
  if (symbols.length === 1) return symbols[0];
  if (symbols.length > 1) throw ambiguity(code, typed, symbols);

  const near = named.length > 0 ? named : await nearMatches(code, wanted, wanted.place?.path ?? path);
  const fitting = withParameters(near, wanted, true);
  const guesses = symbolsOf(preferred(fitting.length > 0 ? fitting : near, wanted));
  const [holder] = wanted.names.slice(-2, -1);
  const isHeld = (part: Part): boolean =>
    !holder || nearest(holder, part.declaration.containers) !== undefined || named.length > 0;
  const absence = `There is no symbol "${typed}"${path ? ` in ${path}` : ''}.`;
  const lines = listed(code, guesses);
  const hint = lines ? ` The nearest:\n${lines}` : ' find_symbol searches by part of a name.';
  const isUnknown = named.length === 0 && !near.some(({ declaration }) => declaration.name === wanted.names.at(-1));
  const places = isUnknown ? await unparsedPlaces(code, wanted.names.at(-1) as string, wanted.place?.path ?? path) : [];
  const doubt: Gap | undefined =
    places.length > 0
      ? { code: 'unparsed', places, message: (lines) => `It may be declared in a file that does not parse: ${lines}.` }
      : undefined;
  const guess = !doubt && guesses.length === 1 && isHeld(guesses[0].main) ? guesses[0] : undefined;
  throw new NoSuchSymbol(
    [absence + hint, doubt ? renderGap(doubt).message : [], code.gaps.messages].flat().join('\n'),
    guess,
    doubt,
    lines,
  );
}
