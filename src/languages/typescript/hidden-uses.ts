/** The ways in which a program uses a member that no reference shows. */
import { escapeRegExp } from '../../base/glob.ts';
import { importAt } from '../common/imports.ts';
import type { Declaration } from '../common/model.ts';
import { type Declared, holderOf } from '../common/source.ts';
import type { Namesake, SymbolRules } from '../common/symbols.ts';

/** The language, or the browser, calls these on whatever has them. */
const CALLED_BY_NAME =
  /^(toJSON|to(Locale)?String|valueOf|then|handleEvent|(connected|disconnected|adopted|attributeChanged)Callback)$/;

const IS_DATA = /^[^(]*\?: *(boolean|number|string)\b/;

export const hiddenUseOf: SymbolRules['hiddenUseOf'] = ({ declaration: { kind, name } }) =>
  kind === 'method' && CALLED_BY_NAME.test(name)
    ? { reason: 'JavaScript itself calls a method of this name.' }
    : undefined;

/** As in `this['on' + kind]` and `` this[`${kind}Handler`] ``. */
export function computedName({ name, kind }: Declaration): string | undefined {
  if (!/^(method|property|field)$/.test(kind)) return undefined;
  const cuts = [...name.matchAll(/(?<=[a-z])(?=[A-Z])|(?<=[^_]_)(?=.)/g)].map(({ index }) => index);
  const patterns = cuts.flatMap((at) => {
    const [start, end] = [name.slice(0, at), name.slice(at)].map(escapeRegExp);
    return [`\\[["'\`]${start}(?:["'] ?\\+|\\$\\{)`, `(?:\\+ ?["']|\\})_?${end}["'\`]\\]`];
  });
  return patterns.join('|') || undefined;
}

function isOptionalInType(part: Declared | undefined): boolean {
  const holder = part && holderOf(part);
  if (holder?.kind !== 'interface' && holder?.kind !== 'type') return false;
  const { at, name } = (part as Declared).declaration;
  return part?.file.text[at + name.length] === '?';
}

/** A key of an object that is written out, or a method of a class. */
function isSupplied({ file: { text }, syntax, at, name, declared }: Namesake): boolean {
  if (declared)
    return declared.declaration.kind === 'method' ? holderOf(declared)?.kind !== 'interface' : !isInType(declared);
  const [before, after] = [text.slice(Math.max(0, at - 200), at), text.slice(at + name.length, at + name.length + 200)];
  const opener = /([{([])[^{}()[\]]*$/.exec(before.replace(/\([^()]*\)|\{[^{}]*\}|\[[^[\]]*\]/g, ''))?.[1] ?? '{';
  const isPattern = /^[^{}]*\}\s*(=[^=>]|:|\)\s*=>)/.test(after);
  return opener === '{' && /[{,]\s*$/.test(before) && /^\s*[:,}]/.test(after) && !isPattern && !importAt(syntax, at);
}

function isInType(part: Declared): boolean {
  return /^(interface|type|class|enum)$/.test(holderOf(part)?.kind ?? '') || part.declaration.kind !== 'property';
}

/** A value that lacks an optional member still fits, so nothing ties the member to the values that have it. */
export function mayFitUnseen(own: Declared, other: Namesake): boolean {
  return isOptionalInType(own)
    ? isSupplied(other)
    : own.declaration.kind === 'method' &&
        isOptionalInType(other.declared) &&
        !IS_DATA.test(other.declared?.declaration.signature ?? '');
}
