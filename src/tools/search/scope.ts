import * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import type { Scope } from '../../workspace/request-scope.ts';

export const scopeParameter = z
  .string()
  .default('current')
  .describe('"current" (the roots, at any depth), "path:DIR" or "system"');

export const ignoredParameter = z.boolean().default(false).describe('Also search what .gitignore hides');

export function parseScope(text: string): Scope {
  const word = text.trim().toLowerCase();
  if (word === 'current' || word === 'recursive' || word === '') return {};
  if (word === 'system') return { system: true };
  if (/^path:./s.test(word)) return { folder: text.trim().slice('path:'.length) };
  const guess = word.startsWith('path:') ? '' : ` For a folder of that name, write "path:${text.trim()}".`;
  throw new UserError(`There is no scope "${text}". Use "current", "recursive", "path:DIR" or "system".${guess}`);
}
