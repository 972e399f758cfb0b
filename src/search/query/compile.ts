/** Turns the text of a query into a filter. A term is any number of modifiers, then at most one function. */
import { UserError } from '../../base/errors.ts';
import { allOf, anyOf, FILES, type Filter, FOLDERS, not } from '../filters/filter.ts';
import { hasWildcards } from '../names/text-pattern.ts';
import { grepEscapesHint } from '../regex/grep-escapes.ts';
import { refuseForeignGroups } from './foreign-groups.ts';
import { type Directives, FUNCTIONS, isPathTerm, plainTerm, unknownFunctionNote } from './functions.ts';
import { spellingsOf } from './globs.ts';
import { withCharacters } from './macros.ts';
import { MODIFIERS, type Modifiers } from './modifiers.ts';
import { type Continuation, type Expression, errorAt, firstWord, MAX_TERMS, parseQuery, type Word } from './parser.ts';

export interface Query extends Omit<Directives, 'now'> {
  filter: Filter;
  /** The names that it asks for in so many letters. They rank first, and near misses are suggested for them. */
  names: string[];
  /** Whether a name counts as exact whatever its extension. */
  rankStems?: boolean;
  /** The paths that it asks for, up to any wildcard. */
  paths: string[];
  /** What to say if nothing is found. */
  hints: string[];
}

const PREFIX = /([a-z][a-z0-9-]*):/iy;

interface Prefixes {
  modifiers: Modifiers;
  /** Where the modifiers end. */
  at: number;
  name: string | undefined;
  /** Where `name:` ends. */
  valueAt: number;
}

/** Reads the modifiers from `from` on, and the `word:` after them if there is one. */
function readPrefixes(bare: string, from: number, inherited: Modifiers): Prefixes {
  let modifiers = inherited;
  for (let at = from; ; at = PREFIX.lastIndex) {
    PREFIX.lastIndex = at;
    const name = PREFIX.exec(bare)?.[1].toLowerCase().replaceAll('-', '');
    const modifier = MODIFIERS.get(name ?? '');
    if (!modifier) return { modifiers, at, name, valueAt: PREFIX.lastIndex };
    modifiers = { ...modifiers, ...modifier, negated: Boolean(modifiers.negated) !== Boolean(modifier.negated) };
  }
}

const continuation: Continuation = (bare) => {
  const { modifiers, name, valueAt } = readPrefixes(bare, 0, {});
  const takes = FUNCTIONS.get(name ?? '')?.takes;
  if (takes === 'comparison' && valueAt === bare.length) return 'comparison';
  if (name && !takes && !modifiers.regex && valueAt === bare.length) return 'unknown';
  return takes === 'list' ? 'list' : modifiers.regex ? 'regex' : 'text';
};

function restricted(filter: Filter, { only }: Modifiers): Filter {
  return only ? allOf(only === 'files' ? FILES : FOLDERS, filter) : filter;
}

class Compiler {
  readonly directives: Directives;
  readonly names: string[] = [];
  readonly paths: string[] = [];
  readonly hints: string[] = [];
  /** The query's characters, with NUL for those that can only be text. */
  readonly syntax: string[];
  private addedSpellings = 0;

  constructor(
    private readonly query: string,
    now: Date,
  ) {
    this.directives = { now, notes: [] };
    this.syntax = query.replace(/"[^"]*"?/g, (quoted) => '\0'.repeat(quoted.length)).split('');
  }

  /** `wanted` is false under a negation. */
  compile(expression: Expression, wanted: boolean): Filter {
    if (expression.kind === 'not') {
      // In `file:<!a>`, the modifier was written outside the negation, though it has been joined to `a`.
      const { bare, places } = firstWord(expression);
      const outside = bare.slice(0, places.filter((place) => place < expression.place).length);
      return restricted(not(this.compile(expression.part, !wanted)), readPrefixes(outside, 0, {}).modifiers);
    }
    if (expression.kind === 'term') return this.term(expression.word, wanted);
    const parts = expression.parts.map((part) => this.compile(part, wanted));
    return expression.kind === 'and' ? allOf(...parts) : anyOf(...parts);
  }

  private term(word: Word, wanted: boolean): Filter {
    const parts: Filter[] = [];
    let modifiers: Modifiers = {};
    let errorFrom = 0;
    try {
      for (let from = 0; ; ) {
        const { at, name = '', valueAt, ...read } = readPrefixes(word.bare, from, modifiers);
        modifiers = read.modifiers;
        const definition = FUNCTIONS.get(name);
        errorFrom = definition && valueAt < word.text.length && definition.takes !== 'nothing' ? valueAt : at;
        if (!definition) {
          const build = (text: string, own: Modifiers): Filter => this.text(text, word, name, own, wanted);
          parts.push(this.anySpelling(word, at, '', modifiers, wanted, build));
          break;
        }
        if (valueAt === word.text.length && (definition.takes === 'text' || definition.takes === 'list')) {
          throw new UserError(`${name}: needs a value right after the colon. Quote a value that has spaces.`);
        }
        const build = (text: string, own: Modifiers): Filter => definition.build(text, own, this.directives, name);
        if (definition.takes !== 'nothing') {
          parts.push(this.anySpelling(word, valueAt, definition.globPrefix, modifiers, wanted, build));
          break;
        }
        parts.push(build('', modifiers));
        from = valueAt;
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw errorAt(this.query, word.places[Math.min(errorFrom, word.places.length - 1)], error.message);
    }
    if (!modifiers.negated) return restricted(allOf(...parts), modifiers);
    const beforeNot = readPrefixes(word.bare.slice(0, word.bare.search(/(?<=^|:)not:/i)), 0, {}).modifiers;
    return restricted(not(restricted(allOf(...parts), modifiers)), beforeNot);
  }

  /** Builds the filter for a word from `from` on. In a pattern of names, braces and brackets give it several spellings. */
  private anySpelling(
    word: Word,
    from: number,
    globPrefix: string | undefined,
    modifiers: Modifiers,
    wanted: boolean,
    build: (text: string, modifiers: Modifiers) => Filter,
  ): Filter {
    if (globPrefix === undefined || modifiers.regex || modifiers.wildcards === false) {
      for (const place of word.places.slice(from)) this.syntax[place] = '\0';
      const text = withCharacters(word, from);
      const hint = modifiers.regex && grepEscapesHint(text);
      if (hint) this.hints.push(hint);
      return build(text, modifiers);
    }
    const spellings = spellingsOf(word, from, globPrefix, wanted === Boolean(modifiers.negated));
    this.addedSpellings += spellings.length - 1;
    if (this.addedSpellings > MAX_TERMS) throw new UserError(`The query has more than ${MAX_TERMS} terms.`);
    if (spellings.length === 1 && /\[.+\]/.test(word.bare))
      this.hints.push('The brackets were searched as text. For one of several characters, write <a|b>.');
    const filters = spellings.map((one) => build(withCharacters(one.word, 0), { ...modifiers, sets: one.sets }));
    return filters.length === 1 ? filters[0] : anyOf(...filters);
  }

  private text(text: string, word: Word, unknownName: string, modifiers: Modifiers, wanted: boolean): Filter {
    if (!modifiers.regex && !modifiers.sets) {
      const name = text.split(/[\\/]/).at(-1);
      if (name && wanted !== Boolean(modifiers.negated) && !hasWildcards(name)) this.names.push(name);
      if (wanted && isPathTerm(text, modifiers)) this.paths.push(text.replace(/[^\\/]*[*?].*/s, ''));
      const isUnknown = unknownName.length > 1 && text.includes(':');
      if (isUnknown) this.hints.push(unknownFunctionNote(unknownName, MODIFIERS.keys()));
      if (/^(AND|OR|NOT)$/.test(word.bare)) this.hints.push(`${text} is ordinary text. Use a space, | and ! instead.`);
      if (/^\(|\)$/.test(word.bare)) this.hints.push('Only < and > make a group, as in *.<js|ts>.');
    }
    return plainTerm(text, modifiers);
  }
}

export function compileQuery(query: string, now = new Date()): Query {
  const compiler = new Compiler(query, now);
  const filter = compiler.compile(parseQuery(query, continuation), true);
  refuseForeignGroups(query, compiler.syntax.join(''));
  const { order, count, notes } = compiler.directives;
  return {
    filter,
    order,
    count,
    notes,
    names: compiler.names,
    paths: compiler.paths,
    hints: [...new Set(compiler.hints)],
  };
}

/** A query made of a filter, for tools whose parameters are not in the query language. */
export function queryOf(filter: Filter, names: string[] = []): Query {
  return { filter, names, paths: [], notes: [], hints: [] };
}
