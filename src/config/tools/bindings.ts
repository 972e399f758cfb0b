import type { ArgumentsDefinition } from '../schema.ts';
import { type Placeholder, templateParts, type Variables } from '../variables.ts';

export function argumentText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The JSON Schema that clients see. */
export function publishedSchema({
  allowAny,
  flexibleArg,
  blockedProperties,
  required,
  ...rest
}: ArgumentsDefinition): object {
  return {
    ...rest,
    type: 'object',
    ...(required.length > 0 && { required }),
    ...(allowAny && { additionalProperties: true }),
  };
}

/** A stretch of a filled template, and where it came from. */
export type Piece =
  | { from: 'author'; text: string }
  | { from: 'variable' | 'environment'; text: string; placeholder: Placeholder }
  | { from: 'argument'; text: string; placeholder: Placeholder; value: unknown }
  | { from: 'omitted' | 'unknown'; text: string; placeholder: Placeholder };

export function textOfPieces(pieces: Piece[]): string {
  return pieces.map((piece) => piece.text).join('');
}

/** For a reply: variables stay as written, since they may be secrets. */
export function shownPieces(pieces: Piece[]): string {
  return pieces
    .map((piece) => (piece.from === 'variable' || piece.from === 'environment' ? piece.placeholder.source : piece.text))
    .join('');
}

/** What the placeholders of one call stand for. */
export class Bindings {
  constructor(
    readonly definition: ArgumentsDefinition,
    readonly values: ReadonlyMap<string, unknown>,
    readonly variables: Variables,
  ) {}

  pieces(template: string): Piece[] {
    return templateParts(template).map((part) =>
      typeof part === 'string' ? { from: 'author', text: part } : this.resolve(part),
    );
  }

  text(template: string): string {
    return textOfPieces(this.pieces(template));
  }

  /** Whether the author has listed this very value, as a choice or the default. */
  isListed(name: string): boolean {
    const { enum: choices, default: fallback, const: constant } = this.definition.properties[name] ?? {};
    return [choices, fallback, constant].flat().includes(this.values.get(name));
  }

  /** Whether the schema has narrowed the argument, so that its author has chosen what it may begin with. */
  isNarrowed(name: string): boolean {
    const { pattern, type } = this.definition.properties[name] ?? {};
    const isNumeric = typeof this.values.get(name) === 'number' && /number|integer/.test(String(type));
    return isNumeric || (pattern !== undefined && typeof this.values.get(name) === 'string') || this.isListed(name);
  }

  /** A declared argument comes before any variable, and an undeclared one after all: no caller can replace `${API_URL}`. */
  private resolve(placeholder: Placeholder): Piece {
    const { name, fallback, source } = placeholder;
    const isDeclared = Object.hasOwn(this.definition.properties, name);
    const own = isDeclared ? undefined : this.variables.declared(name);
    if (own !== undefined) return { from: 'variable', text: own, placeholder };
    const outside = isDeclared ? undefined : this.variables.outside(name);
    if (outside !== undefined) return { from: 'environment', text: outside, placeholder };
    const value = this.values.get(name);
    if (value !== undefined) return { from: 'argument', text: argumentText(value), placeholder, value };
    const isOmitted =
      isDeclared || (source.startsWith('{{') && Boolean(this.definition.allowAny || this.definition.flexibleArg));
    if (isOmitted && fallback === undefined) return { from: 'omitted', text: '', placeholder };
    return isOmitted
      ? { from: 'author', text: fallback as string }
      : { from: 'unknown', text: fallback ?? source, placeholder };
  }
}
