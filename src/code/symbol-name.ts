/** A symbol as callers write it: `Shop.Cart.Add(int)`, `src/cart.ts:12`, or a line that a reply has printed. */
import { UserError } from '../base/errors.ts';
import { KINDS } from '../languages/common/model.ts';

export interface SymbolName {
  names: string[];
  parameters?: string[];
  place?: { path: string; line: number; column?: number };
}

const MAX_LENGTH = 2000;
const LEADING_KIND = new RegExp(`^(?:${KINDS.join('|')}|impl) +(?=[^ (])`);

function withoutGenerics(text: string): string {
  const bare = text.replace(/<[^<>]*>|`\d+/g, '');
  return bare === text ? text : withoutGenerics(bare);
}

/** Splits at the commas that are in no brackets. */
function splitList(text: string): string[] {
  const items = [''];
  let depth = 0;
  for (const character of text) {
    depth += Number('<(['.includes(character)) - Number('>)]'.includes(character));
    if (character === ',' && depth === 0) items.push('');
    else items[items.length - 1] += character;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

export function parseSymbolName(typed: string): SymbolName {
  if (typed.length > MAX_LENGTH) throw new UserError(`A symbol cannot be longer than ${MAX_LENGTH} characters.`);
  const [, path, line, column, rest = typed.trim()] = /^(.+?):(\d+)(?::(\d+))?:?(?: +(.*))?$/s.exec(typed.trim()) ?? [];
  const place = path ? { path, line: Number(line), ...(column && { column: Number(column) }) } : undefined;
  const written =
    place && rest === typed.trim() ? '' : rest.replace(LEADING_KIND, '').replace(/\(\*?(\w+)\)(?=\.)/, '$1');
  const [, dotted, list] = /^([^(]*)(?:\((.*)\))?/s.exec(written) as RegExpExecArray;
  const [, holders, operator] = /^(.*?)(\boperator\b.*)?$/s.exec(dotted) as RegExpExecArray;
  const names = [...withoutGenerics(holders).split(/\.|::|\\|\+|->|(?<=\w)#/), operator ?? '']
    .map((name) => name.trim())
    .filter(Boolean);
  if (!place && names.length === 0)
    throw new UserError('The symbol is empty. Give a name such as Cart.add, or path:line.');
  return { names, parameters: list === undefined ? undefined : splitList(list), place };
}

/** Whether written parameters are these types. A caller may add names, or leave out namespaces. */
export function sameParameters(written: string[], types: string[], isLoose: boolean): boolean {
  const plain = (type: string): string => {
    const bare = type.replace(/\bparams |\w+(\.|::)(?=\w)|\s/g, '');
    return isLoose ? withoutGenerics(bare).replace(/\?/g, '').toLowerCase() : bare;
  };
  const fits = (one: string, at: number): boolean =>
    [one, one.replace(/(?<=\S)[ ]*(?<=[ *&])\w+$/, '')].some((type) => plain(type) === plain(types[at]));
  return written.length === types.length && written.every(fits);
}
