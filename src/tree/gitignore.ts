/**
 * One file of git's ignore patterns (see gitignore(5)). The `ignore` package tries every rule on every
 * path, which would take several times as long as the crawl; here one test on the name rules most out.
 */
import { escapeRegExp, GlobBuilder, POSIX_CLASSES } from '../base/glob.ts';

interface Rule {
  pattern: string;
  hint: string;
  /** Compiled on first use, which for most rules never comes. */
  regex?: RegExp;
  negated: boolean;
  foldersOnly: boolean;
  /** It sees the path below the file's folder, and not just the name. */
  anchored: boolean;
}

const CLASSES: Record<string, string> = { ...POSIX_CLASSES, space: ' \\t\\n\\r' };
/** No real pattern is longer than a path can be, and a far longer one would not compile. */
const MAX_PATTERN_LENGTH = 4096;
const NEVER = '(?!)';
const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w*:\]|\\.|[^\]\\])*\]|(?<=^|\/)\*{2,}(?:\/|$)|\*+|./gs;

function bracketSource(token: string): string {
  const negated = token[1] === '!' || token[1] === '^';
  const unit = (text: string): string =>
    `\\u${text
      .charCodeAt(text.length - 1)
      .toString(16)
      .padStart(4, '0')}`;
  let members = '';
  for (const [, name, from, to] of token.slice(negated ? 2 : 1, -1).matchAll(/\[:(\w*):\]|(\\.|.)(?:-(\\.|.))?/gs)) {
    if (name === undefined) members += to && unit(to) > unit(from) ? `${unit(from)}-${unit(to)}` : unit(from);
    else if (Object.hasOwn(CLASSES, name)) members += CLASSES[name];
    else return NEVER;
  }
  return members === '' ? NEVER : `(?!/)[${negated ? '^' : ''}${members}]`;
}

function patternSource(pattern: string): string {
  const glob = new GlobBuilder();
  for (const { 0: token, index } of pattern.matchAll(TOKEN)) {
    const isWholeName = token.length > 1 && (index === 0 || pattern[index - 1] === '/');
    if (token[0] === '*') {
      if (token.endsWith('/')) glob.anyFolders();
      else if (isWholeName && index + token.length === pattern.length) glob.anything();
      else glob.star();
    } else if (token === '?') glob.fixed('[^/]');
    else if (token === '[' || token === '\\') glob.fixed(NEVER);
    else glob.fixed(token[0] === '[' ? bracketSource(token) : escapeRegExp(token[token.length - 1]));
  }
  return glob.source();
}

/** Text that every name matched by the pattern has, and where. Empty text is found anywhere. */
function nameHint(pattern: string): [place: 'start' | 'end' | 'anywhere', text: string] {
  // A slash within brackets or after a backslash makes the last name hard to tell.
  const isPlain = !/[[\\]/.test(pattern) || !pattern.includes('/');
  const name = pattern.slice(pattern.lastIndexOf('/') + 1);
  const start = isPlain ? (/^[^*?[\\]*/.exec(name)?.[0] ?? '') : '';
  const end = /[^*?\]\\]*$/.exec(name)?.[0] ?? '';
  if (start || end) return start.length >= end.length ? ['start', start] : ['end', end];
  return ['anywhere', isPlain ? (/^[*?]+([^*?[\\]*)/.exec(name)?.[1] ?? '') : ''];
}

export class IgnoreFile {
  /** Last line first: the last match decides. */
  private readonly rules: Rule[] = [];
  private readonly hint: RegExp;

  constructor(
    readonly text: string,
    ignoreCase: boolean,
  ) {
    const hints = { start: [NEVER], end: [NEVER], anywhere: [NEVER] };
    for (const line of text.split(/\r?\n/).reverse()) {
      if (line.startsWith('#') || line.length > MAX_PATTERN_LENGTH) continue;
      let pattern = /^(?:\\.|[^ ]| +(?=[^ ]))*/s.exec(line)?.[0] ?? '';
      const negated = pattern.startsWith('!');
      const foldersOnly = pattern.endsWith('/');
      pattern = pattern.slice(negated ? 1 : 0, foldersOnly ? -1 : undefined);
      const anchored = pattern.includes('/');
      pattern = pattern.replace(/^\//, '');
      if (pattern === '') continue;
      const [place, hint] = nameHint(pattern);
      this.rules.push({ pattern, hint: ignoreCase ? '' : hint, negated, foldersOnly, anchored });
      hints[place].push(escapeRegExp(hint));
    }
    const [start, end, anywhere] = Object.values(hints).map((texts) => texts.join('|'));
    this.hint = new RegExp(`^(?:${start})|$(?<=${end})|${anywhere}`, ignoreCase ? 'i' : '');
  }

  /** Whether the entry is ignored, or undefined if no rule speaks of it. `folder` is empty or ends in a slash. */
  judge(folder: string, name: string, isFolder: boolean): boolean | undefined {
    if (!this.hint.test(name)) return undefined;
    const path = folder + name;
    const rule = this.rules.find((one) => {
      if ((one.foldersOnly && !isFolder) || !name.includes(one.hint)) return false;
      one.regex ??= new RegExp(patternSource(one.pattern), this.hint.flags);
      return one.regex.test(one.anchored ? path : name);
    });
    return rule && !rule.negated;
  }
}
