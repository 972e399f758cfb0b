import { type Schema, Validator } from '@cfworker/json-schema';
import { messageOf, UserError } from '../../base/errors.ts';
import { isRecord } from '../../base/json.ts';
import { didYouMean } from '../../base/text.ts';
import { withTimeLimit } from '../../base/time-limit.ts';
import type { ArgumentsDefinition } from '../schema.ts';
import { publishedSchema } from './bindings.ts';

const JSON_TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

/** One faulty schema can make a client refuse the whole list of tools, so the usual faults are caught on loading. */
export function checkArgumentsSchema({ properties }: ArgumentsDefinition): true {
  for (const [name, { type = [], enum: choices = [], pattern = '' }] of Object.entries(properties)) {
    const unknown = [type].flat().find((one) => !JSON_TYPES.includes(one));
    if (unknown !== undefined)
      throw new UserError(`The type ${JSON.stringify(unknown)} of ${name} is none of ${JSON_TYPES.join(', ')}.`);
    if (!Array.isArray(choices)) throw new UserError(`The enum of ${name} must be a list.`);
    try {
      new RegExp(pattern as string, 'u');
    } catch (error) {
      throw new UserError(`The pattern of ${name} is invalid. ${messageOf(error)}`);
    }
  }
  return true;
}

function flexibleValues(name: string, value: unknown): Record<string, unknown> {
  try {
    const parsed = typeof value === 'string' ? JSON.parse(value) : value;
    if (isRecord(parsed)) return parsed;
  } catch {
    // Reported below.
  }
  throw new UserError(`Invalid arguments. ${name} must be a JSON object.`);
}

export type Coerce = (value: unknown, property: object) => unknown;

/** The arguments that a call runs with: unpacked, defaulted and validated. Undeclared ones are dropped. */
export function checkedArguments(
  definition: ArgumentsDefinition,
  given: [string, unknown][],
  coerce: Coerce,
): Map<string, unknown> {
  const { properties, required, flexibleArg, blockedProperties, allowAny } = definition;
  const packed = given.find(([name]) => name === flexibleArg);
  const unpacked = packed ? Object.entries(flexibleValues(...packed)).filter(([, value]) => value !== null) : [];
  const values = new Map<string, unknown>();
  for (const [name, value] of [...unpacked, ...given]) {
    if (blockedProperties.includes(name))
      throw new UserError(`Invalid arguments. ${name} is not allowed for this tool.`);
    if (Object.hasOwn(properties, name)) values.set(name, coerce(value, properties[name]));
    else if (allowAny || required.includes(name) || unpacked.some(([key]) => key === name)) values.set(name, value);
    else if (name.length > 3) {
      const meant = didYouMean(
        name,
        Object.keys(properties).filter((key) => !given.some(([other]) => other === key)),
      );
      if (meant) throw new UserError(`There is no parameter "${name}".${meant}`);
    }
  }

  const schema = structuredClone(publishedSchema(definition)) as Schema;
  schema.required = required.filter((name) => properties[name]?.default === undefined);
  const { errors } = withTimeLimit('A pattern of the schema', () => {
    try {
      return new Validator(schema, '2020-12', false).validate(Object.fromEntries(values));
    } catch (error) {
      throw new UserError(`The tool's schema is faulty: ${messageOf(error).split('\n')[0]}`);
    }
  });
  const faults = errors
    .filter(({ keyword }) => !/^(properties|items|\$ref)$/.test(keyword))
    .map(
      ({ instanceLocation, error }) => `${instanceLocation.slice(2) ? `${instanceLocation.slice(2)}: ` : ''}${error}`,
    );
  if (faults.length > 0)
    throw new UserError(`Invalid arguments. ${faults.slice(0, 5).join(' ').replaceAll('Instance', 'The value')}`);

  for (const [name, property] of Object.entries(properties)) {
    if (!values.has(name) && (property.default ?? null) !== null) values.set(name, property.default);
  }
  return values;
}
