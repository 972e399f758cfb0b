/** The ways to read one name under `exclude`. It hides what any of them matches. */

import picomatch from 'picomatch';
import { UserError } from '../../base/errors.ts';
import type { PathTest } from '../../policy/exclusions.ts';
import { DELIMITED, delimitedRegex } from '../../policy/patterns.ts';
import { IgnoreFile } from '../../tree/gitignore.ts';

export type EntryKind = 'patterns' | 'paths';

/** What a glob seldom has. `.*` alone is not among it: as a regular expression, `.env.*` would hide `venv`. */
const REGEX_SIGN = /^\^|.\$$|\\\.|^\.\*\w.*\.\*$/;
/** Between delimiters, these show that no glob was meant. */
const REGEX_ONLY = /[\\$|]|(?<!\[)\^|\(\?|\[:|\.[*+]|\Wi$/;
const BRACKETS = /\([^()]*\)|\[[^[\]]*\]/g;
/** The extensions of keys and the like. Any other name that begins with a dot is taken for a dot-file. */
const KEY_EXTENSION = /^\.(pem|key|crt|cer|der|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|tfvars|tfstate)$/i;

const bare = (path: string): string => path.replace(/\/$/, '');
const tidy = (typed: string): string => typed.replaceAll('\\', '/').replace(/\/(?:\.?\/|\.$)+/g, '/');

/** As a line of `.gitignore`. */
export function gitTest(line: string): PathTest {
  const file = new IgnoreFile(line, false);
  return (path) => {
    const nameAt = bare(path).lastIndexOf('/') + 1;
    return file.judge(path.slice(0, nameAt), bare(path).slice(nameAt), path.endsWith('/')) === true;
  };
}

/** `{a,b`, `{a|b}`, `[a,b]` and `{a}`, as the choices that they were meant for. */
function withMendedBraces(glob: string): string {
  return glob.replace(/\{([^{}]+)(?:\}|$)|\[(\w+(?:[,|] ?\w+)+)\]/g, (_, braced, bracketed) => {
    const choices = (braced ?? bracketed).split(/\s*[,|;]\s*/);
    return choices.length > 1 ? `{${choices}}` : choices[0];
  });
}

/** A glob may begin at any folder, unless it begins with `/` or `./`. Parentheses may group, or be part of a name. */
function globTest(typed: string): PathTest {
  const glob = bare(tidy(typed));
  const rooted = /^\.?\//.test(glob) ? glob.replace(/^\.?\//, '') : `**/${glob}`;
  const spellings = [rooted, withMendedBraces(rooted)].flatMap((one) => [one, one.replace(/[()|+]/g, '\\$&')]);
  const matches = picomatch([...new Set(spellings)].filter(Boolean), { dot: true, nonegate: true });
  return (path) => matches(bare(path).normalize());
}

function partTest(typed: string): PathTest {
  const part = tidy(typed).replace(/^\.\//, '/');
  return (path) => `/${path}`.normalize().includes(part);
}

function regexTest(delimited: string): PathTest {
  const regex = delimitedRegex(delimited) as RegExp;
  return (path) => regex.test(bare(path));
}

/** Runs a reading that may fail, and gives the error in its place. */
function attempt(read: () => PathTest): PathTest | UserError {
  try {
    return read();
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

function delimitedTests(name: string, body: string): PathTest[] {
  if (REGEX_ONLY.test(name) || /[()[\]]/.test(name.replace(BRACKETS, ''))) return [regexTest(name)];
  // `/docs/ux` ends in flags that JavaScript lacks. Where there is no space, no match is lost without them.
  const plain = /\s/.test(name) ? name : name.replace(/[xADU](?=[a-zA-Z]*$)/g, '');
  const test = attempt(() => regexTest(plain));
  if (!(test instanceof UserError)) return [test];
  if (!/[*+?]/.test(body)) throw test;
  // `/*.pem/` may be a glob between delimiters, and `#*#` is not.
  return /[\p{L}\p{N}]/u.test(body) ? [globTest(body)] : [];
}

function regexTests(name: string, kind: EntryKind): PathTest[] {
  const body = DELIMITED.exec(name)?.[2];
  if (body && (kind === 'patterns' || REGEX_SIGN.test(body))) return delimitedTests(name, body);
  if (!REGEX_SIGN.test(name)) return [];
  const test = attempt(() => regexTest(`/${name}/`));
  if (!(test instanceof UserError)) return [test];
  if (/^\^|\\\..*\$$/.test(name)) throw test;
  return [];
}

/** It throws for a faulty regular expression that can be nothing else. */
export function readingsOf(name: string, kind: EntryKind): PathTest[] {
  const tests = [gitTest(name), ...regexTests(name, kind)];
  if (kind === 'paths') tests.push(partTest(name));
  if (kind === 'patterns' || /[*?{[]/.test(name)) tests.push(globTest(KEY_EXTENSION.test(name) ? `*${name}` : name));
  return tests;
}
