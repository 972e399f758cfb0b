import { distance } from 'fastest-levenshtein';

export function lineBreaks(text: string, from: number, to: number): number {
  let count = 0;
  for (let at = text.indexOf('\n', from); at >= 0 && at < to; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** The first few items, and how many more there are. */
export function listSome(items: readonly string[], most = 8, total = items.length): string {
  const shown = items.slice(0, most);
  return shown.join(', ') + (total > shown.length ? ` and ${total - shown.length} more` : '');
}

/** The known word that `word` is most likely a slip for. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, '');
  const letters = (text: string): string => [...text].sort().join('');
  const wanted = plain(word);
  let best: string | undefined;
  let bestDistance = wanted.length < 4 ? 2 : 3;
  for (const candidate of known) {
    // Two swapped letters are one slip, though they count as two edits.
    const edits = distance(wanted, plain(candidate));
    const apart = edits === 2 && letters(wanted) === letters(plain(candidate)) ? 1 : edits;
    if (apart >= bestDistance) continue;
    best = candidate;
    bestDistance = apart;
  }
  return best;
}

/** A sentence to append to an error, or nothing. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const match = nearest(word, known);
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}

/** Local time as `2025-03-09 14:30:05`. */
export function localTime(ms: number): string {
  const offset = new Date(ms).getTimezoneOffset() * 60_000;
  return new Date(ms - offset).toISOString().slice(0, -5).replace('T', ' ');
}
