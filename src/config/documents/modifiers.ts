import { UserError } from '../../base/errors.ts';
import { runTask, type Task, TaskTimeout } from '../../base/workers.ts';
import type { SanitizerRule } from '../schema.ts';
import { type Abridger, abridge } from './abridgers.ts';
import { compileSanitizer } from './sanitizer.ts';

export type Modifier = { name: 'sanitizer'; rules: SanitizerRule[] } | Abridger;

export const MODIFIER_NAMES = ['sanitizer', 'signatures', 'php-signature', 'php-content-filter'];
/** CTX has these. They only shorten, so a document is served without them. */
export const UNSUPPORTED_MODIFIERS = ['php-docs'];

/** Text to look for, or a pattern. */
export type Needle = string | RegExp;

export interface TextRules {
  modifiers: Modifier[];
  /** Of each text, where it is a file's. */
  paths?: string[];
  contains?: Needle[];
  notContains?: Needle[];
}

export function holds(text: string, needle: Needle): boolean {
  return typeof needle === 'string' ? text.includes(needle) : needle.test(text);
}

export const modifyTask: Task<TextRules & { texts: string[] }, (string | undefined)[]> = {
  name: 'modify',
  async run({ texts, paths = [], modifiers, contains = [], notContains = [] }) {
    const changes = modifiers.map((modifier) =>
      modifier.name === 'sanitizer'
        ? compileSanitizer(modifier.rules)
        : (text: string, path = '') => abridge(modifier, path, text),
    );
    const results: (string | undefined)[] = [];
    for (const [at, text] of texts.entries()) {
      const has = (needle: Needle): boolean => holds(text, needle);
      let result = (contains.length === 0 || contains.some(has)) && !notContains.some(has) ? text : undefined;
      for (const change of changes) result &&= await change(result, paths[at]);
      results.push(result);
    }
    return results;
  },
};

/** Applies the modifiers to each text; undefined for those that the tests of content leave out. Patterns run on a worker. */
export async function modified(
  texts: string[],
  rules: TextRules,
  signal?: AbortSignal,
): Promise<(string | undefined)[]> {
  const { modifiers, paths, contains = [], notContains = [] } = rules;
  if (modifiers.length + contains.length + notContains.length === 0) return texts;
  const timeoutMs =
    2000 +
    texts.reduce((sum, text) => sum + text.length, 0) /
      (modifiers.every(({ name }) => name === 'sanitizer') ? 1000 : 100);
  try {
    return await runTask(modifyTask, { texts, paths, modifiers, contains, notContains }, { signal, timeoutMs });
  } catch (error) {
    if (!(error instanceof TaskTimeout)) throw error;
    throw new UserError('A pattern of its sanitizer or of contains took too long, and was stopped.');
  }
}
