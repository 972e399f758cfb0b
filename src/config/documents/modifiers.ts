import { UserError } from '../../base/errors.ts';
import { runTask, type Task, TaskTimeout } from '../../base/workers.ts';
import type { SanitizerRule } from '../schema.ts';
import { compileSanitizer } from './sanitizer.ts';

export interface Modifier {
  name: 'sanitizer';
  rules: SanitizerRule[];
}

export const MODIFIER_NAMES = ['sanitizer'];
/** CTX has these. They only shorten, so a document is served without them. */
export const UNSUPPORTED_MODIFIERS = ['php-signature', 'php-content-filter', 'php-docs'];

/** Text to look for, or a pattern. */
export type Needle = string | RegExp;

export interface TextRules {
  modifiers: Modifier[];
  contains?: Needle[];
  notContains?: Needle[];
}

export function holds(text: string, needle: Needle): boolean {
  return typeof needle === 'string' ? text.includes(needle) : needle.test(text);
}

export const modifyTask: Task<TextRules & { texts: string[] }, (string | undefined)[]> = {
  name: 'modify',
  run({ texts, modifiers, contains = [], notContains = [] }) {
    const changes = modifiers.map(({ rules }) => compileSanitizer(rules));
    return texts.map((text) => {
      const has = (needle: Needle): boolean => holds(text, needle);
      const isTaken = (contains.length === 0 || contains.some(has)) && !notContains.some(has);
      return isTaken ? changes.reduce((changed, change) => change(changed), text) : undefined;
    });
  },
};

/** Applies the modifiers to each text; undefined for those that the tests of content leave out. Patterns run on a worker. */
export async function modified(
  texts: string[],
  rules: TextRules,
  signal?: AbortSignal,
): Promise<(string | undefined)[]> {
  const { modifiers, contains = [], notContains = [] } = rules;
  if (modifiers.length + contains.length + notContains.length === 0) return texts;
  const timeoutMs = 2000 + texts.reduce((sum, text) => sum + text.length, 0) / 1000;
  try {
    return await runTask(modifyTask, { texts, modifiers, contains, notContains }, { signal, timeoutMs });
  } catch (error) {
    if (!(error instanceof TaskTimeout)) throw error;
    throw new UserError('A pattern of its sanitizer or of contains took too long, and was stopped.');
  }
}
