/**
 * The shape of a query: terms, groups and operators. From loosest to tightest they are space (AND), `|`, `!`
 * and `<…>`. What a term means is left to compile.ts.
 */
import { UserError } from '../../base/errors.ts';

const MAX_LENGTH = 32_000;
const MAX_NESTING = 64;
export const MAX_TERMS = 2000;

/** A term's characters, without the quotes. */
export interface Word {
  text: string;
  /** `text` with each quoted character as NUL: only what shows here can be syntax. */
  bare: string;
  /** Where in the query each character stands. */
  places: number[];
}

export type Expression =
  | { kind: 'and' | 'or'; parts: Expression[] }
  | { kind: 'not'; part: Expression; place: number }
  | { kind: 'term'; word: Word };

/**
 * How a term that begins like this goes on. After `comparison`, `<` and `>` compare; in a `regex`,
 * brackets and `\` protect operators; in a `list`, `|` parts the items. An `unknown` function may be a misspelt
 * comparison.
 */
export type Continuation = (bare: string) => 'comparison' | 'regex' | 'list' | 'unknown' | 'text';

/** An error that shows the query, with a mark under the place. */
export function errorAt(query: string, place: number, message: string): UserError {
  const from = Math.max(0, place - 60);
  const excerpt = query.slice(from, place + 60).replace(/\s/g, ' ');
  return new UserError(
    `${message}\nAt column ${place + 1} of the query:\n  ${excerpt}\n  ${' '.repeat(place - from)}^`,
  );
}

function mapTerms(expression: Expression, change: (word: Word) => Expression): Expression {
  if (expression.kind === 'term') return change(expression.word);
  if (expression.kind === 'not') return { ...expression, part: mapTerms(expression.part, change) };
  return { kind: expression.kind, parts: expression.parts.map((part) => mapTerms(part, change)) };
}

export function firstWord(expression: Expression): Word {
  if (expression.kind === 'term') return expression.word;
  return firstWord(expression.kind === 'not' ? expression.part : expression.parts[0]);
}

function countTerms(expression: Expression): number {
  if (expression.kind === 'term') return 1;
  if (expression.kind === 'not') return countTerms(expression.part);
  return expression.parts.reduce((sum, part) => sum + countTerms(part), 0);
}

class Parser {
  private at = 0;
  private groups = 0;
  private nesting = 0;
  private terms = 0;

  constructor(
    private readonly query: string,
    private readonly continuation: Continuation,
  ) {}

  parse(): Expression {
    if (this.query.length > MAX_LENGTH) throw new UserError(`The query is longer than ${MAX_LENGTH} characters.`);
    const expression = this.and();
    if (this.at < this.query.length) throw this.error('This ">" closes no group. Quote it to search for it.');
    return expression;
  }

  private error(message: string, place = this.at): UserError {
    return errorAt(this.query, place, message);
  }

  /** The next character that is not white space; empty at the end. */
  private peek(): string {
    while (/\s/.test(this.query.charAt(this.at))) this.at++;
    return this.query.charAt(this.at);
  }

  private and(): Expression {
    const parts: Expression[] = [];
    while (this.peek() !== '' && this.peek() !== '>') parts.push(this.or());
    return parts.length === 1 ? parts[0] : { kind: 'and', parts };
  }

  private or(): Expression {
    if (this.peek() === '|') throw this.error('"|" needs a term before it.');
    const parts = [this.unary()];
    while (this.peek() === '|') parts.push(this.operand('|'));
    return parts.length === 1 ? parts[0] : { kind: 'or', parts };
  }

  private operand(operator: string): Expression {
    const place = this.at++;
    if (['', '|', '>'].includes(this.peek())) throw this.error(`"${operator}" needs a term after it.`, place);
    return this.unary();
  }

  private unary(): Expression {
    if (++this.nesting > MAX_NESTING) throw this.error(`The query nests deeper than ${MAX_NESTING} levels.`);
    const expression: Expression =
      this.peek() === '!' ? { kind: 'not', place: this.at, part: this.operand('!') } : this.term();
    this.nesting--;
    return expression;
  }

  /** Text and groups that touch multiply out: `app.<js|ts>` is `app.js|app.ts`, and `case:<a b>` is `case:a case:b`. */
  private term(): Expression {
    const start = this.at;
    const termsBefore = this.terms;
    let expression: Expression | undefined;
    do {
      const next: Expression = this.query[this.at] === '<' ? this.group() : { kind: 'term', word: this.word() };
      this.terms = termsBefore + (expression ? countTerms(expression) : 1) * countTerms(next);
      if (this.terms > MAX_TERMS) throw this.error(`The query has more than ${MAX_TERMS} terms.`, start);
      expression = expression
        ? mapTerms(expression, (left) => mapTerms(next, (right) => this.joined(left, right)))
        : next;
    } while (this.at < this.query.length && !/[\s|>]/.test(this.query[this.at]));
    return expression;
  }

  private joined(left: Word, right: Word): Expression {
    const places = [...left.places, ...right.places];
    if (places.length * this.terms > MAX_LENGTH * 16) throw this.error('The groups multiply out to too much text.');
    return { kind: 'term', word: { text: left.text + right.text, bare: left.bare + right.bare, places } };
  }

  private group(): Expression {
    const place = this.at++;
    if (this.peek() === '' || this.peek() === '>') throw this.error('This group is empty.', place);
    this.groups++;
    const inner = this.and();
    this.groups--;
    if (this.peek() === '>') this.at++;
    return inner;
  }

  private word(): Word {
    const { query } = this;
    const word: Word = { text: '', bare: '', places: [] };
    let quoted = false;
    let brackets = 0;
    const take = (): void => {
      word.text += query[this.at];
      word.bare += quoted ? '\0' : query[this.at];
      word.places.push(this.at++);
    };
    while (this.at < query.length) {
      const character = query[this.at];
      if (character === '"') {
        quoted = !quoted;
        this.at++;
        continue;
      }
      if (!quoted && (/\s/.test(character) || ('<>|'.includes(character) && !this.belongsTo(word, brackets)))) break;
      if (!quoted && query[this.at - 1] !== '\\') brackets += +'(['.includes(character) - +')]'.includes(character);
      take();
    }
    return word;
  }

  /** Whether the operator at the current place is just a character of the word. */
  private belongsTo(word: Word, brackets: number): boolean {
    const character = this.query[this.at];
    switch (this.continuation(word.bare)) {
      case 'comparison':
        // `dm:<today|yesterday>` is a group after all.
        return character !== '|' && (this.groups > 0 || !/^<[^\s<>]+\|[^\s<>]+>/.test(this.query.slice(this.at)));
      case 'regex':
        return brackets > 0 || /(?<!\\)(\\\\)*\\$/.test(word.bare);
      case 'list':
        return character === '|';
      case 'unknown':
        return character === '>' && this.groups === 0;
      default:
        return false;
    }
  }
}

export function parseQuery(query: string, continuation: Continuation): Expression {
  return new Parser(query, continuation).parse();
}
