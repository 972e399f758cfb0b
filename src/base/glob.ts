/**
 * Turns wildcard patterns into regular expressions that cannot backtrack exponentially: each star
 * commits to the first place where the text after it fits, which never loses a match.
 * The dialects (queries, `.gitignore`) differ only in how they read single characters.
 */

const ANY_IN_NAME = '[^/]*?';
const ANYTHING = '[^]*?';
const ANY_FOLDERS = '(?:[^]*?/)??';

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Collects a pattern from left to right. */
export class GlobBuilder {
  /** The stretches between gaps that cross folders; each holds the pieces between its stars. */
  private readonly stretches = [{ gap: '', pieces: [''] }];

  /** Adds the source of an expression that matches a fixed number of characters. */
  fixed(source: string): void {
    const { pieces } = this.stretches[this.stretches.length - 1];
    pieces[pieces.length - 1] += source;
  }

  /** `*`: any run within one name. */
  star(): void {
    this.stretches[this.stretches.length - 1].pieces.push('');
  }

  /** `**`: any run at all. */
  anything(): void {
    this.stretches.push({ gap: ANYTHING, pieces: [''] });
  }

  /** `**` and its slash, at the start of a name: any number of whole folders, or none. */
  anyFolders(): void {
    this.stretches.push({ gap: ANY_FOLDERS, pieces: [''] });
  }

  /** The source of an expression that matches whole strings. */
  source(): string {
    let groups = 0;
    // JavaScript has no atomic groups; a lookahead and a reference to what it captured act as one.
    const commit = (source: string): string => `(?=(?<g${++groups}>${source}))\\k<g${groups}>`;
    const stretches = this.stretches.map(({ gap, pieces }, index) => {
      const isLast = index === this.stretches.length - 1;
      const parts = pieces.map((piece, at) => {
        if (at === 0) return piece;
        return isLast && at === pieces.length - 1 ? ANY_IN_NAME + piece : commit(ANY_IN_NAME + piece);
      });
      const source = gap + parts.join('');
      return isLast || gap === '' ? source : commit(source);
    });
    return `^${stretches.join('')}$`;
  }
}

/** The source for a pattern whose only special characters are `*`, `**` and `?`. Needs the `u` flag. */
export function wildcardSource(pattern: string): string {
  const glob = new GlobBuilder();
  for (const [token] of pattern.matchAll(/(?<=^|\/)\*{2,}\/|\*+|\?|[^*?]+/g)) {
    if (token === '?') glob.fixed('[^/]');
    else if (token === '*') glob.star();
    else if (token[0] !== '*') glob.fixed(escapeRegExp(token));
    else if (token.endsWith('/')) glob.anyFolders();
    else glob.anything();
  }
  return glob.source();
}

/** The members of `[:name:]`, for a class in a regular expression. Programs differ on `space`, so each adds its own. */
export const POSIX_CLASSES: Record<string, string> = {
  alnum: 'A-Za-z0-9',
  alpha: 'A-Za-z',
  blank: ' \\t',
  cntrl: '\\0-\\x1f\\x7f',
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: '!-/:-@\\[-`{-~',
  upper: 'A-Z',
  xdigit: '0-9A-Fa-f',
};
