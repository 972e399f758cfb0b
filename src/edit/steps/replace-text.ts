import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { isBinary, plural } from '../../base/text.ts';
import { runTask, TaskTimeout } from '../../base/workers.ts';
import { filesWith } from '../../code/candidates.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { stretchesOf } from '../../code/symbols.ts';
import type { Span } from '../../code/syntax/model.ts';
import { compileQuery } from '../../search/query/compile.ts';
import { compileRegex } from '../../search/regex/compile.ts';
import { contentPattern } from '../../search/text/pattern.ts';
import type { Draft, Splice } from '../draft.ts';
import { aimedAt, checkFile } from '../targets.ts';
import { matchesTask } from './matches-task.ts';

const PATTERN_LIMIT_MS = 2000;

export interface TextReplacement {
  pattern: string;
  replacement: string;
  regex: boolean;
  path?: string;
  files?: string;
  symbol?: string;
  expected_count?: number;
  version?: string;
}

async function placesOf(draft: Draft, args: TextReplacement): Promise<{ file: SourceFile; span?: Span }[]> {
  const { code } = draft;
  const { symbol, path, files, version } = args;
  if (symbol)
    return stretchesOf((await aimedAt(draft, { symbol, path, version })).parts).map(({ part, span }) => ({
      file: part.file,
      span,
    }));
  if (!path && !files) throw new UserError('Pass path, files or symbol. For all files, pass files "*".');
  if (path && !(await code.readable(path)).isFolder) {
    const file = await draft.open(path);
    await checkFile(draft, file, version);
    return [{ file }];
  }
  const { filter } = compileQuery(files ?? '');
  const search = await code.search(path);
  const pattern = contentPattern(args.pattern.replaceAll('\r\n', '\n'), {
    regex: args.regex,
    case: 'sensitive',
    multiline: args.regex || undefined,
  });
  const drafted = draft.files.size > 0 ? (await filesWith(search, filter)).filter((one) => draft.files.has(one)) : [];
  const paths = new Set([...(await filesWith(search, filter, pattern)), ...drafted]);
  if (code.gaps.size > 0)
    throw new UserError(`Nothing was replaced, since not all could be searched. ${[...code.gaps].join(' ')}`);
  const found = await Promise.all([...paths].map((one) => code.sources.read(one)));
  return found.flatMap((file) => (file && !isBinary(file.bytes) ? { file } : []));
}

/** Where the text stands, but for case and spaces. */
function nearMiss({ code }: Draft, files: SourceFile[], pattern: string): string {
  const loose = new RegExp(pattern.trim().slice(0, 2000).split(/\s+/).map(escapeRegExp).join('\\s+'), 'i');
  const file = pattern.trim() ? files.find(({ text }) => loose.test(text)) : undefined;
  return file ? `. But for those, it is at ${code.display(file.path)}:${file.lineOf(file.text.search(loose))}` : '';
}

export async function replaceText(draft: Draft, args: TextReplacement): Promise<void> {
  if (args.pattern === '') throw new UserError('The pattern is empty.');
  const regex = args.regex
    ? compileRegex(args.pattern, 'gm')
    : new RegExp(escapeRegExp(args.pattern.replaceAll('\r\n', '\n')), 'g');
  const byFile = new Map<SourceFile, Splice[]>();
  for (const { file, span = [0, file.text.length] } of await placesOf(draft, args)) {
    const job = {
      text: file.text.slice(span[0], span[1]),
      regex,
      replacement: args.replacement,
      isTemplate: args.regex,
    };
    const found = await runTask(matchesTask, job, { signal: draft.code.signal, timeoutMs: PATTERN_LIMIT_MS }).catch(
      (error) => {
        throw error instanceof TaskTimeout
          ? new UserError(`The pattern spent 2 s on ${file.path} and was stopped. Nothing was changed.`)
          : error;
      },
    );
    byFile.set(file, [
      ...(byFile.get(file) ?? []),
      ...found.map(({ start, end, text }) => ({ start: start + span[0], end: end + span[0], text })),
    ]);
  }
  const count = [...byFile.values()].reduce((sum, { length }) => sum + length, 0);
  if (count !== (args.expected_count ?? (count || -1))) {
    const lines = [...byFile].flatMap(([file, splices]) =>
      splices.slice(0, 20).map(({ start }) => `${draft.code.display(file.path)}:${file.lineOf(start)}`),
    );
    const found =
      count === 0
        ? `The pattern was not found; case and spaces count${args.regex ? '' : nearMiss(draft, [...byFile.keys()], args.pattern)}`
        : `Expected ${args.expected_count}, and found ${count}: ${lines.slice(0, 20).join(', ')}`;
    throw new UserError(`${found}. Nothing was changed.`);
  }
  for (const [file, splices] of byFile) draft.splice(file, splices);
  draft.code.notes.add(`${plural(count, 'replacement')}.`);
}
