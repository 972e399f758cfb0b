/** Which files a source takes. The rules are those of Symfony's Finder, which CTX uses. */
import picomatch from 'picomatch';
import { UserError } from '../../base/errors.ts';
import { delimitedRegex } from '../../policy/patterns.ts';
import { parseDates } from '../../search/query/dates.ts';
import { rangeHolds } from '../../search/query/ranges.ts';
import type { Metadata } from '../../tree/disk-tasks.ts';
import { nameHints } from '../globs.ts';
import type { Filters } from '../schema.ts';
import { holds, type Needle } from './modifiers.ts';

export interface FileFilter {
  /** For the name index. */
  names: string[];
  /** Takes the path below the source's folder. */
  takesPath(path: string): boolean;
  /** False if nothing in this folder could pass. Its path ends in a slash. */
  entersFolder(path: string): boolean;
  takesMetadata?(found: Metadata): boolean;
  contains: Needle[];
  notContains: Needle[];
}

const needlesOf = (texts: string[]): Needle[] => texts.filter(Boolean).map((text) => delimitedRegex(text) ?? text);
const pathNeedles = (texts: string[]): Needle[] =>
  needlesOf(texts).map((needle) => (typeof needle === 'string' ? needle.trim().replaceAll('\\', '/') : needle));

const COMPARISONS: Record<string, (a: number, b: number) => boolean> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '!=': (a, b) => a !== b,
  '==': (a, b) => a === b,
};

/** `K` is 1000 bytes here, and `Ki` 1024. */
function sizeTest(text: string): (found: Metadata) => boolean {
  const match = /^(<=?|>=?|[!=]=)?\s*(\d+(?:\.\d+)?)\s*(?:([kmg])(i?))?b?$/.exec(text.trim().toLowerCase());
  if (!match) throw new UserError(`Cannot read the size "${text}". Expected one such as "< 10K" or ">= 1Mi".`);
  const [, operator = '==', amount, unit, binary] = match;
  const bytes = Number(amount) * (unit ? (binary ? 1024 : 1000) ** ('kmg'.indexOf(unit) + 1) : 1);
  return ({ size }) => COMPARISONS[operator](size, bytes);
}

const DATE_WORDS: Record<string, string> = { since: '>=', after: '>', until: '<=', before: '<' };

function dateTest(text: string): (found: Metadata) => boolean {
  const [, word = '', when] = /^(<=?|>=?|[!=]=|since|after|until|before)?\s*(.*)$/s.exec(
    text.trim().toLowerCase(),
  ) as RegExpExecArray;
  const operator = DATE_WORDS[word] ?? word;
  const ago = /^(?:now\s*)?-\s*(\d+)\s*([a-z]+)$|^(\d+)\s*([a-z]+)\s+ago$/.exec(when)?.slice(1).join('');
  // "3 days ago" is a moment: the start of the last three days.
  const fromMoment = operator.startsWith('<') ? '<' : '>=';
  const range = parseDates(
    ago ? `${fromMoment}last${ago}` : operator + when.replace(/(?<=[a-z]) (?=[a-z])/, ''),
    new Date(),
  );
  return ({ mtimeMs }) => rangeHolds(range, mtimeMs);
}

/** Throws if a pattern, size or date cannot be read. Its tests of paths must run under a time limit. */
export function fileFilter(source: Filters & { type: string; size?: string[]; date?: string[] }): FileFilter {
  const patterns = (source.filePattern ?? []).map((pattern) => pattern.trim()).filter(Boolean);
  if (patterns.length === 0) patterns.push(source.type === 'file' || source.type === 'github' ? '*.*' : '*');
  const nameTests = patterns.map((pattern) => {
    const regex = delimitedRegex(pattern);
    const matches = regex ? (name: string) => regex.test(name) : picomatch(pattern, { dot: true, nonegate: true });
    return !regex && pattern.includes('/') ? matches : (path: string) => matches(path.slice(path.lastIndexOf('/') + 1));
  });
  const wanted = pathNeedles(source.path);
  const unwanted = pathNeedles([...source.notPath, ...source.excludePatterns]);
  const metadataTests = [...(source.size ?? []).map(sizeTest), ...(source.date ?? []).map(dateTest)];
  // A diff is of tracked files, and leaving out `.github` would misstate it.
  const isHidden = (path: string): boolean => source.type !== 'git_diff' && /(^|\/)(\.|(CVS|_darcs)\/)/.test(path);
  return {
    names: patterns.some((pattern) => delimitedRegex(pattern)) ? ['*'] : nameHints(patterns),
    takesPath: (path) =>
      !isHidden(path) &&
      nameTests.some((matches) => matches(path)) &&
      (wanted.length === 0 || wanted.some((needle) => holds(path, needle))) &&
      !unwanted.some((needle) => holds(path, needle)),
    entersFolder: (path) =>
      !isHidden(path) && !unwanted.some((needle) => typeof needle === 'string' && path.includes(needle)),
    takesMetadata: metadataTests.length > 0 ? (found) => metadataTests.every((passes) => passes(found)) : undefined,
    contains: needlesOf(source.contains),
    notContains: needlesOf(source.notContains),
  };
}
