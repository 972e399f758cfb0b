/** Keeps of a message what the caller could read anyway. A type can reshape a secret, so the secret is not searched for. */

import { chunksOf } from '../../base/async.ts';
import { Gaps } from '../../base/gaps.ts';
import type { ServerDefinition } from '../../languages/common/server.ts';
import { extensionFilter } from '../../search/filters/name.ts';
import { ANY_LINE } from '../../search/text/lines.ts';
import { contentPattern } from '../../search/text/pattern.ts';
import { scanText } from '../../search/text/scan.ts';
import type { CodeCall } from '../call.ts';
import { citedParts, type Part, WORD } from './parts.ts';

const WITHHELD = '[withheld]';
const WORDS_PER_SEARCH = 50;
/** Words beyond these are withheld without a search. */
const MAX_SEARCHED_WORDS = 500;

export interface Message {
  message: string;
  /** The file that it is about, if that may be read. */
  readablePath: string | undefined;
}

async function textOf(code: CodeCall, path: string | undefined): Promise<string> {
  return (path && (await code.sources.read(path).catch(() => undefined))?.text) || '';
}

async function firstSourceWith(code: CodeCall, extensions: string[], words: string[]): Promise<string | undefined> {
  // What this search misses is withheld, so it is no gap in the reply.
  const search = { ...(await code.search()), gaps: new Gaps(), notes: [] };
  const pattern = contentPattern(words.join('|'), { regex: true, wholeWord: true, case: 'sensitive' });
  let found: string | undefined;
  for (const view of search.views) {
    const rows = (await extensionFilter(extensions).select(view, view.members, search)).and(view.table.isFile);
    const take = (_id: number, path: string): void => {
      found ??= path;
    };
    await scanText(view, rows, search, { pattern, options: () => ANY_LINE, take, hasEnough: () => Boolean(found) });
  }
  return found;
}

/** Those of the words that stand in some source that may be read. */
async function visibleAmong(code: CodeCall, extensions: string[], words: string[]): Promise<Set<string>> {
  const visible = new Set<string>();
  for (let left of chunksOf(words.slice(0, MAX_SEARCHED_WORDS), WORDS_PER_SEARCH)) {
    while (left.length > 0) {
      const inFile = new Set((await textOf(code, await firstSourceWith(code, extensions, left))).match(WORD));
      const found = left.filter((word) => inFile.has(word));
      if (found.length === 0) break;
      for (const word of found) visible.add(word);
      left = left.filter((word) => !inFile.has(word));
    }
  }
  return visible;
}

/** The parts that the file itself does not account for, with the words that it lacks. */
function foreignParts(parts: Part[], text: string, ownWords: Set<string>): Part[] {
  const isOwn = (literal: string): boolean =>
    ownWords.has(literal) || [...'"\'`'].some((mark) => text.includes(mark + literal + mark));
  return parts
    .map((part) => ({ ...part, words: part.words.filter((word) => !ownWords.has(word)) }))
    .filter(({ literal, words }) => (literal === undefined ? words.length > 0 : !isOwn(literal)));
}

function without(message: string, parts: Part[]): string {
  const kept = parts.map(({ start }, at) => message.slice(parts[at - 1]?.end ?? 0, start));
  return [...kept, message.slice(parts.at(-1)?.end ?? 0)].join(WITHHELD);
}

/** The messages, in order. A value that other sources happen to hold too could still be the secret, so only names are looked up. */
export async function redacted(code: CodeCall, server: ServerDefinition, messages: Message[]): Promise<string[]> {
  const files = new Map<string | undefined, [text: string, words: Set<string>]>();
  const foreign: Part[][] = [];
  for (const { message, readablePath } of messages) {
    let file = files.get(readablePath);
    if (!file) {
      const text = await textOf(code, readablePath);
      file = [text, new Set(`${readablePath ?? ''} ${text}`.match(WORD))];
      files.set(readablePath, file);
    }
    foreign.push(foreignParts(citedParts(message, server.quoteMark), ...file));
  }
  const names = new Set(foreign.flat().flatMap(({ words }) => words.filter((word) => /^\P{N}.{0,199}$/u.test(word))));
  const visible = await visibleAmong(code, server.extensions, [...names]);
  const isWithheld = ({ literal, words }: Part): boolean =>
    literal !== undefined || words.some((word) => !visible.has(word));
  return messages.map(({ message }, at) => without(message, foreign[at].filter(isWithheld)));
}
