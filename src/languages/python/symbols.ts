import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { escapeRegExp } from '../../base/glob.ts';
import { withoutExtension } from '../../base/paths.ts';
import type { LateBinding } from '../common/late-binding.ts';
import { type Declaration, isType } from '../common/model.ts';
import { type Declared, holderOf } from '../common/source.ts';
import type { SymbolRules } from '../common/symbols.ts';
import { isInstalled } from './projects.ts';
import { useInOtherFile } from './strings.ts';

/** After a name in `a, (b, *c) = d`, or in such a list with one name on each line. */
const IN_TARGET_LIST = /(?<=^(?:[\w\s.,*)\]]|(?<!\w)[([])*)[,)\]][\w\s.,*()[\]]*=(?!=)|(?<=^\s+[\w.*]+),?\s*(?:#.*)?$/;
/** These hand back what they are given, and keep no list of it. */
const INERT_DECORATORS =
  /(^|\.)(\w*property|(static|class|abstract)\w*method|[gs]etter|deleter|overload|override|final|wraps|\w*cache|\w*contextmanager|dataclass|total_ordering|runtime_checkable|deprecated|no_type_check|unique|skip\w*|patch(\.\w+)?|mark\.\w+)$/;
/** These take the name of what they decorate for the name of something else. */
const NAMING_DECORATORS = /(^|\.)(fixture|command|group|\w*task|route|filter|\w*tag|hook(impl|spec)|tool|register\w*)$/;
/** The standard library calls these on whatever it is handed. */
const DUCK_METHODS = /^(read(line|into)?|write|flush|fileno|seek|tell|keys|(do|visit)_[A-Z]\w*)$/;

function decoratorsOf({ file, declaration: { attributes } }: Declared): string[] {
  return [...(attributes ? file.text.slice(...attributes) : '').matchAll(/^\s*@\s*([\w.]+)/gm)].map(([, name]) => name);
}

function isPositional(part: Declared): boolean {
  const { syntax, declaration } = part;
  const holder = declaration.kind === 'field' ? holderOf(part) : undefined;
  if (!holder) return false;
  const takesFields =
    holder.bases.some(({ name }) => name === 'NamedTuple') ||
    decoratorsOf({ ...part, declaration: holder }).some((one) => /(^|\.)(dataclass|define|frozen|s)$/.test(one));
  const isLater = ({ kind, parent, at }: Declaration): boolean =>
    kind === 'field' && parent === declaration.parent && at > declaration.at;
  return takesFields && syntax.declarations.some(isLater);
}

const hiddenUseOf: SymbolRules['hiddenUseOf'] = (part, edit) => {
  const { name, kind, containers } = part.declaration;
  if (/^__\w+__$/.test(name)) return { reason: 'Python gives this name a meaning of its own.', isCertain: true };
  const registers = (one: string): boolean =>
    edit === 'rename' ? kind !== 'class' && NAMING_DECORATORS.test(one) : !INERT_DECORATORS.test(one);
  const decorator = decoratorsOf(part).find(registers);
  if (decorator) return { reason: `@${decorator} may register it${edit === 'rename' ? ' under its name' : ''}.` };
  if (edit === 'delete' && isPositional(part))
    return { reason: 'Its class takes its fields by position, so the later ones would shift.' };
  const isOption = [name, containers.at(-1)].some((one) => one === 'Meta' || one === 'Config') && containers.length > 0;
  const isHook =
    kind === 'method' ? DUCK_METHODS.test(name) : /^pytest(_|mark)|^(set[uU]p|tear[dD]own)_?[mM]odule$/.test(name);
  const holder = holderOf(part);
  const isNestedOption = isOption && (isType(part.declaration) || (holder?.containers.length ?? 0) > 0);
  return isHook || isNestedOption ? { reason: 'Libraries look for this name.' } : undefined;
};

function moduleOf(path: string): string[] {
  const names = [basename(withoutExtension(path))].filter((name) => name !== '__init__');
  const isPackage = (folder: string): boolean =>
    ['py', 'pyi'].some((one) => existsSync(join(folder, `__init__.${one}`)));
  for (let folder = dirname(path); folder !== dirname(folder) && isPackage(folder); folder = dirname(folder))
    names.unshift(basename(folder));
  return names;
}

const lateBinding: LateBinding = {
  reader: async () => (await import('./uses.ts')).usesOf,
  otherFiles: { extensions: 'toml cfg ini yaml yml json html jinja jinja2 j2 tmpl'.split(' '), useAt: useInOtherFile },
  fragmentsOf(name) {
    const cuts = [...name.matchAll(/(?<=[^_])_(?=.)/g)].map(({ index }) => index);
    const fragments = cuts.flatMap((at) => [
      `["']${escapeRegExp(name.slice(0, at + 1))}["'%{]`,
      `(?:["'}]|%s)${escapeRegExp(name.slice(at))}["']`,
    ]);
    return fragments.join('|') || undefined;
  },
  namedAfter(name, kind) {
    const word = escapeRegExp(name);
    // As `visit_Name` is, and the lookup `price__gt`.
    return kind === 'class'
      ? `(?:def |^ +|= )(?!test)[a-z]\\w*_${word}(?:\\(| =)`
      : `\\b${word}__[a-z]|[a-z]__${word}\\b`;
  },
  isFramework: (path) => isInstalled(path) && !path.includes('typeshed'),
  moduleOf,
  takingModule: (name) =>
    `import .*\\b${escapeRegExp(name)}\\b|^\\s+${escapeRegExp(name)},|["'.]${escapeRegExp(name)}["']`,
  selfReflection: /\b(?:globals|vars|locals)\(\)|\bsys\.modules\b|\.__name__\b|^def __getattr__/m,
  importing: (module) => `^\\s*(?:from|import(?: .*,)?) +${escapeRegExp(module)}\\b`,
  loadingModules: '(?:import_module|__import__|module_from_spec|load_module|run_path|importorskip)\\(|sys\\.modules',
  forwarder: '__getattr__',
};

export const symbols: SymbolRules = {
  uses: [[/(?<!\b(?:def|class|type)\s+)/, new RegExp(`(?!\\s*(?::|=(?!=)|\\\\$)|${IN_TARGET_LIST.source})`)]],
  unfollowedAlias: ' as ',
  folderFile: '__init__',
  mayGetAlias: ({ text }, at, name) => text.startsWith(' as ', at + name.length),
  initializer: '__init__',
  // The class's name becomes part of one that begins with two underscores.
  isOverridable: ({ declaration: { name } }) => !name.startsWith('__'),
  isAbstract: (part) => decoratorsOf(part).some((name) => /\babstract\w+$/.test(name)),
  hasUnfollowedOverrides: true,
  isStructural: ({ bases }) => bases.some(({ name }) => name === 'Protocol'),
  stubOf: (path) => `${withoutExtension(path)}.pyi`,
  isLibrary: isInstalled,
  hiddenUseOf,
  lateBinding,
};
