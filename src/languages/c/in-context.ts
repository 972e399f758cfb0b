/**
 * Compiles a header as an includer sees it. clangd would compile it alone, without what the includer has declared and
 * defined by then. So it is given a file that exists only for it: the includer up to that line, and then the header.
 */
import { dirname, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Diagnostic, PublishDiagnosticsParams } from 'vscode-languageserver-protocol';
import { abortable } from '../../base/async.ts';
import { withSlashes } from '../../base/paths.ts';
import { readSmallText } from '../../tree/disk.ts';
import { ServerFailure } from '../common/failure.ts';
import type { Span } from '../common/model.ts';
import type { Examination } from '../common/server.ts';
import type { SourceText } from '../common/source.ts';
import type { Command } from './commands.ts';
import { isMissingInclude, setCommand } from './flags.ts';
import { inactiveLines, LINE_BREAK, spansOf } from './inactive.ts';
import { INCLUDE, type Includers, type Step } from './includers.ts';

const COMPILE_LIMIT_MS = 60_000;
export const ONCE = /^[ \t]*#[ \t]*pragma[ \t]+once\b/m;
/** These are given only for a main file, or only since the rest of the includer is missing. */
const OF_A_MAIN_FILE =
  /^(-W)?(unused-(function|const-variable|macros|private-field|includes|template|member-function)|missing-includes|unneeded-|undefined-(internal|inline)|include-next|pragma-system-header)/;

export interface Compiled {
  diagnostics: Diagnostic[];
  inactive: Span[];
}

let versions = 0;
/** Names are used again, since clangd keeps a command for each. */
const slotsInUse = new Set<number>();

function withoutProse(text: string): string {
  return text.replace(/\/\*[\s\S]*?\*\/|\/\/.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'/g, '');
}

function surplus(text: string, opening: RegExp, closing: RegExp): number {
  const code = withoutProse(text);
  return (code.match(opening)?.length ?? 0) - (code.match(closing)?.length ?? 0);
}

/** The same lines, fit to stand in a main file in another folder. */
function transplanted({ path, text }: SourceText, includers: Includers, drafts: SourceText[]): string {
  return text
    .replace(LINE_BREAK, '\n')
    .replace(ONCE, '')
    .replace(INCLUDE, (line, mark, name) => {
      const beside = mark === '"' && includers.locate(name, [dirname(path)], drafts);
      return beside ? `#include "${withSlashes(beside)}"` : line;
    });
}

/** Compiles a text as if it lay beside the unit. */
async function compile(
  { path: unit, text }: SourceText,
  command: Command | undefined,
  { link, signal }: Examination,
): Promise<{ found: Diagnostic[]; inactive: Set<number> }> {
  let slot = 0;
  while (slotsInUse.has(slot)) slot++;
  slotsInUse.add(slot);
  const name = `.freshet-${slot}${extname(unit)}`;
  const path = unit + name;
  const uri = pathToFileURL(path).href;
  const answerFor = (version: number): Promise<PublishDiagnosticsParams | undefined> =>
    link.next(
      'diagnostics',
      (pushed: PublishDiagnosticsParams) => pushed.version === version && pushed.uri.endsWith(name),
      COMPILE_LIMIT_MS,
    );
  const [full, emptied] = [++versions, ++versions];
  if (command) setCommand(link, path, command);
  link.notify('textDocument/didOpen', { textDocument: { uri, version: full, languageId: '', text } });
  try {
    const pushed = await abortable(answerFor(full), signal);
    if (!pushed) throw new ServerFailure('The c server gave no diagnostics in time.');
    return { found: pushed.diagnostics, inactive: await inactiveLines({ path, text }, link, signal) };
  } finally {
    // clangd remembers what a closed file declared, and would lead references there.
    const change = { textDocument: { uri, version: emptied }, contentChanges: [{ text: '' }], wantDiagnostics: true };
    link.notify('textDocument/didChange', change);
    await answerFor(emptied);
    link.notify('textDocument/didClose', { textDocument: { uri } });
    slotsInUse.delete(slot);
  }
}

/**
 * clangd skips the bodies of functions in the includes that open a file, so it instantiates no template of a header.
 * A declaration above them has it read them in full.
 */
export async function compileInFull(
  unit: SourceText,
  command: Command | undefined,
  examination: Examination,
): Promise<Compiled> {
  const text = `extern "C++" {}\n${unit.text.replace(LINE_BREAK, '\n')}`;
  const { found, inactive } = await compile({ path: unit.path, text }, command, examination);
  const diagnostics = found.map((one) => {
    const start = { ...one.range.start, line: Math.max(0, one.range.start.line - 1) };
    return { ...one, range: { start, end: start } };
  });
  return { diagnostics, inactive: spansOf(unit.text, (line) => inactive.has(line + 1)) };
}

/** Undefined if the compiler does not get to the header on this way. */
export async function compileInContext(
  header: SourceText,
  { way, command, includers }: { way: Step[]; command: Command | undefined; includers: Includers },
  examination: Examination,
): Promise<Compiled | undefined> {
  const { drafts } = examination;
  let lead = '';
  for (const { path, at } of way) {
    const text = drafts.find((draft) => draft.path === path)?.text ?? (await readSmallText(path));
    lead += transplanted({ path, text: text.slice(0, at) }, includers, drafts);
  }
  const own = transplanted(header, includers, drafts);
  const closing = '#endif\n'.repeat(Math.max(0, surplus(lead, /^\s*#\s*if/gm, /^\s*#\s*endif/gm)));
  // The empty directive shows whether the include itself is in an active branch.
  const text = `${lead}#\n${own}\n\n${closing}`;
  const [first, count] = [lead.split('\n').length, own.split('\n').length];
  const { found, inactive } = await compile({ path: way[0].path, text }, command, examination);
  if (inactive.has(first - 1) || found.some((one) => one.range.start.line < first && isMissingInclude(one)))
    return undefined;

  const lines = own.split('\n');
  const isUnclosed = surplus(own, /\{/g, /\}/g) > 0;
  const diagnostics = found.flatMap((one): Diagnostic[] => {
    const line = one.range.start.line - first;
    const isUnusedGlobal = one.code === '-Wunused-variable' && /^\S/.test(lines[line] ?? '');
    if (line < 0 || (line >= count && !isUnclosed) || isUnusedGlobal || OF_A_MAIN_FILE.test(`${one.code}`)) return [];
    const start =
      line < count ? { ...one.range.start, line } : { line: own.trimEnd().split('\n').length - 1, character: 0 };
    return [{ ...one, range: { start, end: start } }];
  });
  return { diagnostics, inactive: spansOf(header.text, (line) => inactive.has(first + line)) };
}
