import * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { shortened } from '../../base/reply-size.ts';
import { withTimeLimit } from '../../base/time-limit.ts';
import type { CodeCall } from '../../code/call.ts';
import { MAX_PARSED_FILES, mapParsed, sourceFiles } from '../../code/candidates.ts';
import { reportUnsupported } from '../../code/coverage.ts';
import { RELATIONS, relatedTo, subjectOf } from '../../code/relations.ts';
import { declarationsNear, endsWithNames, NoSuchSymbol, resolveSymbol } from '../../code/resolve.ts';
import { parseSymbolName } from '../../code/symbol-name.ts';
import { type Part, partsOf } from '../../code/symbols.ts';
import { KINDS } from '../../languages/common/model.ts';
import { extensionsOf } from '../../languages/registry.ts';
import { compileRegex } from '../../search/regex/compile.ts';
import { grepEscapesHint } from '../../search/regex/grep-escapes.ts';
import type { ContentPattern } from '../../search/text/pattern.ts';
import { contentPattern } from '../../search/text/pattern.ts';
import { codeCall } from '../../workspace/code-model.ts';
import { defineListTool } from '../list-tool.ts';
import { onOneLine } from '../remarks.ts';
import { rootParameter } from '../tool.ts';
import { pathParameter, semanticCall, symbolParameter, symbolRow } from './shared.ts';

/** What a file must hold to declare a match. Of a regular expression that is only its plain text: `^` means the start of a name here. */
function neededText(query: string, isRegex: boolean): ContentPattern | undefined {
  if (!isRegex) return contentPattern(parseSymbolName(query).names.at(-1) ?? query, { case: 'insensitive' });
  const pattern = contentPattern(query, { regex: true, multiline: false });
  return pattern.finder && { ...pattern, finderDecides: true };
}

async function byRegex(code: CodeCall, source: string, path: string | undefined): Promise<Part[]> {
  const { ignoreCase } = contentPattern(source, { regex: true, multiline: false }).regex;
  const regex = compileRegex(source, ignoreCase ? 'i' : '');
  const paths = await sourceFiles(await code.search(path), extensionsOf(), neededText(source, true));
  return mapParsed(code, paths, (file, syntax) =>
    withTimeLimit('The regular expression', () =>
      partsOf(file, syntax).filter(({ declaration }) => regex.test(declaration.name)),
    ),
  );
}

/** The very name first, then names that begin with it, then the rest. */
async function byName(code: CodeCall, query: string, path: string | undefined): Promise<Part[]> {
  const { names } = parseSymbolName(query);
  const last = names.at(-1) ?? query;
  const lower = (name: string): string => name.toLowerCase();
  const holds = ({ name }: { name: string }): boolean => lower(name).includes(lower(last));
  const found = await declarationsNear(
    code,
    escapeRegExp(last),
    { path, isWhole: false, ignoresCase: true, orWholeIfOver: MAX_PARSED_FILES, onlyNames: true },
    holds,
  );
  const rank = ({ declaration: { name, isLocal } }: Part): number =>
    (name === last ? 0 : lower(name) === lower(last) ? 2 : lower(name).startsWith(lower(last)) ? 4 : 6) +
    Number(isLocal);
  return found
    .filter((part) => endsWithNames(part, [...names.slice(0, -1), part.declaration.name], lower))
    .sort((a, b) => rank(a) - rank(b));
}

export const findSymbol = defineListTool({
  name: 'find_symbol',
  group: 'code',
  description: 'Declarations whose name holds the text, exact ones first. Each line works as a symbol in other tools.',
  input: {
    query: z.string(),
    regex: z.boolean().default(false),
    kind: z.enum(KINDS).optional(),
    path: pathParameter,
    root: rootParameter,
  },
  pageSize: 50,
  async list({ query, regex, kind, path, root }, { request }, page) {
    const code = codeCall(request, root);
    const all = await (regex ? byRegex : byName)(code, query, path);
    const parts = all.filter(({ declaration }) => (kind ? declaration.kind === kind : declaration.kind !== 'impl'));
    await reportUnsupported(code, 'Declarations were not looked for', {
      path,
      pattern: neededText(query, regex),
      countsScripts: parts.length === 0,
    });
    const dialect = regex && all.length === 0 && grepEscapesHint(query);
    if (dialect) code.notes.add(dialect);
    if (all.length === 0 && !regex) {
      await resolveSymbol(code, query, path).catch((error) => {
        if (!(error instanceof UserError)) throw error;
        if (error instanceof NoSuchSymbol && error.doubt) code.gaps.add(error.doubt);
        else if (error instanceof NoSuchSymbol && error.nearest)
          code.notes.add(`The nearest: ${error.nearest.replaceAll('\n', ' ')}`);
      });
    } else if (parts.length === 0 && all.length > 0)
      code.notes.add(`Other kinds match: ${[...new Set(all.map(({ declaration }) => declaration.kind))].join(', ')}.`);
    const rows = parts.slice(page.offset, page.end).map((part) => symbolRow(code, part));
    return { rows, total: parts.length, gaps: code.gaps, notes: [...code.notes] };
  },
  line: ({ path, line, kind, symbol }) => `${onOneLine(path)}:${line} ${kind} ${symbol}`,
});

const LINE_WIDTH = 160;

export const findReferences = defineListTool({
  name: 'find_references',
  group: 'code',
  description:
    "A symbol's references, or its relatives, from the language server and checked against a text search. A method's uses include those through its bases and interfaces.",
  input: {
    symbol: symbolParameter,
    relation: z.enum(RELATIONS).default('references'),
    path: pathParameter,
    root: rootParameter,
  },
  pageSize: 200,
  nothing: 'None',
  async list({ symbol, relation, path, root }, call, page) {
    const code = semanticCall(call, root);
    const found = await relatedTo(code, await subjectOf(code, symbol, path), relation);
    const rows = found.slice(page.offset, page.end).map(({ file, at, symbol: name }) => {
      const { line, character } = file.positionOf(at);
      const whole = file.lineText(line + 1);
      const from = whole.length > 2 * LINE_WIDTH ? Math.max(0, character - LINE_WIDTH / 2) : 0;
      const text = shortened(whole.slice(from).trim(), LINE_WIDTH).toWellFormed();
      return {
        path: code.display(file.path),
        line: line + 1,
        column: character + 1,
        text,
        ...(name && { symbol: name }),
      };
    });
    return { rows, total: found.length, gaps: code.gaps, notes: [...code.notes] };
  },
  line: ({ path, line, column, text, symbol }, previous) =>
    path === previous?.path && line === previous.line && symbol === previous.symbol
      ? `${line}: again at column ${column}`
      : `${path === previous?.path ? '' : `${onOneLine(path)}\n`}${line}: ${symbol ? `[${symbol}] ` : ''}${text}`,
});
