import { DEFAULT_EXPORT, headOf, type ImpactRules } from '../common/impact.ts';
import { type Declaration, isFunction } from '../common/model.ts';
import type { ParsedFile } from '../common/modules.ts';
import type { Declared } from '../common/source.ts';

const ASSET = /\.(s?css|sass|less|styl|svg|png)$/;
const SCRIPT = /\.[cm]?jsx?$/i;

/** A file that neither imports nor exports is a script, and one that declares may do so for all. */
function mayBeGlobal({ file: { text, path }, syntax }: Declared): boolean {
  return (
    /\.d\.[cm]?ts$/.test(path) ||
    text.includes('declare global') ||
    (syntax.imports.length === 0 && !/\bexports?\b/.test(text))
  );
}

/** What decides which globals a file brings into its program: whether it is a module, and what it loads for that alone. */
function globalsOf({ text, syntax: { imports } }: ParsedFile): string {
  const loaded = imports.filter(
    ({ kind, names, module }) => kind === 'import' && names.length === 0 && !ASSET.test(module),
  );
  const isModule = imports.length > 0 || /^export\b/m.test(text);
  return [isModule, loaded.length, text.match(/\bdeclare (?:global|module \S+)|\/\/\/ *<reference .*/g)].join();
}

/** With each pair of round brackets, and all that is in it, as one NUL. */
function flattened(text: string): string {
  const flatter = text.replace(/\([^()]*\)/g, '\0');
  return flatter === text ? text : flattened(flatter);
}

function isAnnotated({ text }: Declared['file'], { at, name }: Declaration): boolean {
  return /^[?!]?\s*:/.test(text.slice(at + name.length, at + name.length + 8));
}

/** Such a field has the type of what the constructor gives it. */
function hasUntypedField({ file, syntax, declaration }: Declared): boolean {
  const isUntyped = (field: Declaration): boolean =>
    syntax.declarations[field.parent] === declaration
      ? !isAnnotated(file, field)
      : field.parent === declaration.parent && !field.body && !isAnnotated(file, field);
  return syntax.declarations.some((one) => one.kind === 'field' && isUntyped(one));
}

export const impact: ImpactRules = {
  statesItsType(part) {
    const { file, declaration } = part;
    const { kind, doc } = declaration;
    const isScript = SCRIPT.test(file.path);
    // In JavaScript, a constructor's assignments declare the fields.
    if (kind === 'constructor') return !isScript && !hasUntypedField(part);
    const hasValue = /^(variable|field)$/.test(kind);
    if (!hasValue && !isFunction(declaration) && kind !== 'property') return false;
    if (isScript) return doc !== undefined && /@(returns?|type)\s+\{/.test(file.text.slice(...doc));
    return hasValue ? isAnnotated(file, declaration) : /\0\s*:[^\0]*(?:\0[^\0]*)*$/.test(flattened(headOf(part)));
  },
  exportedAs(part) {
    const {
      file,
      declaration: { head, at, name },
    } = part;
    const lead = file.text.slice(head, at);
    if (/^export\s+default\b/.test(lead)) return DEFAULT_EXPORT;
    return mayBeGlobal(part) || /^export\b|\bexports\b/.test(lead) ? name : undefined;
  },
  mayExport: ({ text }) => text.includes('export'),
  needsImport: (part) => !mayBeGlobal(part),
  hasTypesInProse: ({ file, declaration: { head, body, kind } }, offset) =>
    // A literal type in a head may name a member.
    SCRIPT.test(file.path) || (offset >= head && (kind === 'type' || offset < (body?.[0] ?? Number.POSITIVE_INFINITY))),
  widerEffect: (before, after) => (globalsOf(before) === globalsOf(after) ? undefined : 'all'),
  modulesAreValues: true,
  isStructural: true,
  shapesItsType: ({ declaration }) => !/\bstatic\b/.test(declaration.signature),
};
