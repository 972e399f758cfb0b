/** The functions of the query language: what `name:` selects, for each name. */

import { UserError } from '../../base/errors.ts';
import { didYouMean } from '../../base/text.ts';
import type { Metadata } from '../../tree/disk-tasks.ts';
import { Kind } from '../../tree/table.ts';
import { contentFilter } from '../filters/content.ts';
import { DUPLICATE_PROPERTIES, duplicateFilter } from '../filters/duplicates.ts';
import { allOf, anyOf, EVERYTHING, type Filter, FOLDERS, rowFilter } from '../filters/filter.ts';
import { columnFilter, createdAt, isReadOnly, statFilter } from '../filters/metadata.ts';
import { extensionFilter, nameFilter, stemFilter, WHOLE } from '../filters/name.ts';
import { belowMatches, inFolderFilter, pathFilter } from '../filters/path.ts';
import { regexFilter } from '../filters/regex.ts';
import { childCountFilter, depthFilter, hasChildFilter } from '../filters/structure.ts';
import { hasWildcards } from '../names/text-pattern.ts';
import { type Order, parseOrder } from '../order.ts';
import { compileRegex } from '../regex/compile.ts';
import { describeDates, parseDates } from './dates.ts';
import { TYPE_MACROS } from './macros.ts';
import type { Modifiers } from './modifiers.ts';
import { between, parseCount, parseSize, type Range, rangeHolds } from './ranges.ts';

/** What a query says besides its conditions. */
export interface Directives {
  now: Date;
  order?: Order;
  count?: number;
  notes: string[];
}

export interface QueryFunction {
  /** After `nothing`, any text is a further term. `optional` is text that may be empty. */
  takes: 'text' | 'optional' | 'comparison' | 'list' | 'nothing';
  /** Set where the value is a pattern of names: what is understood to come before it. */
  globPrefix?: string;
  build(value: string, modifiers: Modifiers, directives: Directives, name: string): Filter;
}

function withWildcards(text: string, modifiers: Modifiers): Modifiers {
  return { ...modifiers, wildcards: modifiers.wildcards ?? hasWildcards(text) };
}

function nameTerm(text: string, modifiers: Modifiers): Filter {
  return modifiers.regex ? regexFilter(text, modifiers, 'name') : nameFilter(text, withWildcards(text, modifiers));
}

export function isPathTerm(text: string, { path, regex }: Modifiers): boolean {
  return path ?? (regex ? /(?<!\[\^?)\//.test(text) : /[\\/]/.test(text) || /^[a-z]:$/i.test(text));
}

/** A term with no function. */
export function plainTerm(text: string, modifiers: Modifiers): Filter {
  if (text === '') return EVERYTHING;
  if (!isPathTerm(text, modifiers)) return nameTerm(text, modifiers);
  return modifiers.regex ? regexFilter(text, modifiers, 'path') : pathFilter(text, withWildcards(text, modifiers));
}

function anchoredTerm(text: string, modifiers: Modifiers, atStart: boolean): Filter {
  const isGlob = !modifiers.regex && withWildcards(text, modifiers).wildcards;
  const pattern = isGlob ? (atStart ? `${text}*` : `*${text}`) : text;
  return plainTerm(pattern, { ...modifiers, ...(atStart ? { atStart: true } : { atEnd: true }) });
}

function dates(select: (range: Range) => Filter): QueryFunction {
  return {
    takes: 'comparison',
    build(value, _modifiers, { now, notes }, name) {
      const range = parseDates(value, now);
      notes.push(`${name}:${value} is ${describeDates(range)}.`);
      return select(range);
    },
  };
}

function statDates(read: (found: Metadata) => number): QueryFunction {
  return dates((range) => statFilter((found) => rangeHolds(range, read(found))));
}

function counts(select: (range: Range) => Filter): QueryFunction {
  return { takes: 'comparison', build: (value) => select(parseCount(value)) };
}

function text(build: QueryFunction['build']): QueryFunction {
  return { takes: 'text', build };
}

function glob(build: QueryFunction['build']): QueryFunction {
  return { takes: 'text', globPrefix: '', build };
}

/** The pattern is compiled alone first, since within anchors it is no longer plain what its author wrote. */
function content(encoding?: string): QueryFunction {
  return text((value, modifiers) => {
    if (modifiers.regex) compileRegex(value, '');
    return contentFilter(value, modifiers, encoding);
  });
}

function alone(build: (modifiers: Modifiers) => Filter): QueryFunction {
  return { takes: 'nothing', build: (_value, modifiers) => build(modifiers) };
}

const PROPERTY_ALIASES: Record<string, string> = {
  namepart: 'stem',
  datemodified: 'dm',
  datecreated: 'dc',
  dateaccessed: 'da',
  attributes: 'attrib',
};

function duplicates(value: string, modifiers: Modifiers): Filter {
  const names = (value || 'name').toLowerCase().replaceAll('-', '').split(';');
  const keys = names.map((name) => (Object.hasOwn(PROPERTY_ALIASES, name) ? PROPERTY_ALIASES[name] : name));
  if (!keys.every((key) => Object.hasOwn(DUPLICATE_PROPERTIES, key))) {
    return allOf(duplicates('', modifiers), plainTerm(value, modifiers));
  }
  return duplicateFilter(
    keys.map((key) => DUPLICATE_PROPERTIES[key]),
    modifiers,
  );
}

const ATTRIBUTES: Record<string, Filter> = {
  D: FOLDERS,
  H: nameFilter('.', { atStart: true }),
  L: rowFilter(3, (view) => (id) => view.table.kinds[id] === Kind.link),
  R: statFilter(isReadOnly),
};

function attribute(letter: string): Filter {
  if (Object.hasOwn(ATTRIBUTES, letter)) return ATTRIBUTES[letter];
  const cause = 'ACEINOPSTV'.includes(letter) ? 'only Windows keeps the attribute' : 'there is no attribute';
  throw new UserError(
    `attrib: cannot be answered: ${cause} "${letter}". Use D (folder), H (hidden), L (link) or R (read-only).`,
  );
}

function unavailable(subject: string): QueryFunction {
  return {
    takes: 'comparison',
    build(_value, _modifiers, _directives, name) {
      throw new UserError(`${name}: is not supported, since it searches ${subject}. Quote it to search for that text.`);
    },
  };
}

const DEFINITIONS: Record<string, QueryFunction> = {
  'name filename': glob((value, modifiers) => nameTerm(value, modifiers)),
  stem: glob((value, modifiers) =>
    modifiers.regex ? regexFilter(value, modifiers, 'stem') : stemFilter(value, withWildcards(value, modifiers)),
  ),
  'startwith startswith': glob((value, modifiers) => anchoredTerm(value, modifiers, true)),
  'endwith endswith': glob((value, modifiers) => anchoredTerm(value, modifiers, false)),
  ext: {
    takes: 'optional',
    globPrefix: '*.',
    build: (value, modifiers) => extensionFilter(value ? value.split(/[;,]/).filter(Boolean) : [''], modifiers),
  },
  filelist: {
    takes: 'list',
    globPrefix: '',
    build(value, modifiers) {
      const names = value.split(/[|;]/).filter(Boolean);
      return anyOf(...names.map((name) => plainTerm(name, { ...modifiers, ...WHOLE })));
    },
  },
  len: counts((range) =>
    rowFilter(100, (view) => (id) => rangeHolds(range, [...view.table.name(id).normalize()].length)),
  ),

  size: { takes: 'comparison', build: (value) => columnFilter('size', parseSize(value)) },
  'dm datemodified': dates((range) => columnFilter('mtime', range)),
  'dc datecreated': statDates(createdAt),
  'da dateaccessed': statDates((found) => found.atimeMs),
  'attrib attributes': text((value) => allOf(...[...value.toUpperCase()].map(attribute))),

  'parent infolder nosubfolders': glob((value, modifiers) =>
    inFolderFilter(value, withWildcards(value, modifiers), false),
  ),
  ancestor: glob((value, modifiers) => inFolderFilter(value, withWildcards(value, modifiers), true)),
  parentname: glob((value, modifiers) => belowMatches(nameTerm(value, modifiers), false, true)),
  ancestorname: glob((value, modifiers) => belowMatches(nameTerm(value, modifiers), true, true)),
  'depth parents': counts(depthFilter),
  root: alone(() => depthFilter(between(0, 1))),
  child: glob((value, modifiers) => hasChildFilter(nameTerm(value, modifiers))),
  childcount: counts((range) => childCountFilter(range, 'all')),
  childfilecount: counts((range) => childCountFilter(range, 'files')),
  childfoldercount: counts((range) => childCountFilter(range, 'folders')),
  empty: alone(() => childCountFilter(between(0, 1), 'all')),

  dupe: { takes: 'optional', build: duplicates },
  ...Object.fromEntries(
    ['namepart', 'size', 'dm', 'dc', 'da', 'attrib'].map((property) => [
      `${property}dupe`,
      alone((modifiers) => duplicates(property, modifiers)),
    ]),
  ),
  ...Object.fromEntries(
    Object.entries(TYPE_MACROS).map(([name, list]) => [name, alone(() => extensionFilter(list.split(' ')))]),
  ),

  count: text((value, _modifiers, directives) => {
    if (!/^\d+$/.test(value)) throw new UserError('count: takes a whole number, such as count:20.');
    directives.count = Number(value);
    return EVERYTHING;
  }),
  sort: text((value, _modifiers, directives) => {
    directives.order = parseOrder(value);
    return EVERYTHING;
  }),

  'content utf8content': content(),
  utf16content: content('utf-16le'),
  utf16becontent: content('utf-16be'),
  ansicontent: content('windows-1252'),

  type: unavailable("Windows' names of file types; use file:, folder: or ext:"),
  'shell frn fsi': unavailable('what only Windows knows'),
  'filelistfilename runcount dr daterun rc recentchange': unavailable("Everything's own records"),
  'width height dimensions bitdepth orientation title artist album genre comment track year': unavailable(
    'the properties of media files',
  ),
};

export const FUNCTIONS = new Map(
  Object.entries(DEFINITIONS).flatMap(([names, definition]) => names.split(' ').map((name) => [name, definition])),
);

/** What to tell someone whose `word:` found nothing. */
export function unknownFunctionNote(word: string, modifiers: Iterable<string>): string {
  const known = [...FUNCTIONS.keys(), ...modifiers].map((name) => `${name}:`);
  return `"${word}:" is no function, so it was searched as text.${didYouMean(`${word}:`, known)}`;
}
