import type * as z from 'zod';
import { UserError } from '../base/errors.ts';
import { didYouMean } from '../base/text.ts';

export interface PropertySchema {
  type?: string | string[];
  enum?: unknown[];
  default?: unknown;
  description?: string;
}

export interface ArgumentsSchema {
  type: 'object';
  properties?: Record<string, PropertySchema>;
  required?: string[];
}

/** Models and shells often send a number or a boolean as text, and the other way round. */
export function coerced(value: unknown, { type, enum: choices }: PropertySchema): unknown {
  if (type === 'string' && typeof value === 'number') return String(value);
  if (typeof value !== 'string') return value;
  const word = value.trim().toLowerCase();
  if ((type === 'integer' || type === 'number') && /^[-+]?\d+(\.\d+)?(e[-+]?\d+)?$/.test(word)) return Number(word);
  if (type === 'boolean' && (word === 'true' || word === 'false')) return word === 'true';
  return choices && !choices.includes(value) && choices.includes(word) ? word : value;
}

/** The arguments that were given; a null counts as left out. */
export function givenArguments(args: unknown): [name: string, value: unknown][] {
  if (typeof (args ?? {}) !== 'object' || Array.isArray(args))
    throw new UserError('The arguments must be a JSON object.');
  return Object.entries(args ?? {}).filter(([, value]) => value !== null && value !== undefined);
}

export function parseArguments<Output>(args: unknown, schema: ArgumentsSchema, parser: z.ZodType<Output>): Output {
  const { properties = {} } = schema;
  const values: Record<string, unknown> = {};
  for (const [name, value] of givenArguments(args)) {
    if (!Object.hasOwn(properties, name)) {
      const names = Object.keys(properties);
      const known = names.length > 0 ? `The parameters are: ${names.join(', ')}.` : 'This tool takes none.';
      throw new UserError(`There is no parameter "${name}".${didYouMean(name, names)} ${known}`);
    }
    values[name] = coerced(value, properties[name]);
  }
  const result = parser.safeParse(values);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    path.length === 1 && !Object.hasOwn(values, path[0])
      ? `${String(path[0])} is required`
      : `${path.join('.')}: ${message}`,
  );
  throw new UserError(`Invalid arguments. ${problems.join('; ')}.`);
}
