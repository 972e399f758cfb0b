/** Reads the declarations out of a syntax tree, by its language's grammar. */
import type { Node } from 'web-tree-sitter';
import { type Found, field, type Grammar } from '../../languages/common/grammar.ts';
import type { ImportRules } from '../../languages/common/imports.ts';
import { type Declaration, type FileSyntax, isFunction, isType, type Span } from '../../languages/common/model.ts';
import { headerEnd, isFileDirective } from './header.ts';
import { importsStartIn, withComments } from './imports.ts';

const COMMENTS = ['comment', 'line_comment', 'block_comment'];
const MAX_ERRORS = 20;
const MAX_SIGNATURE = 200;

function errorsIn(root: Node): number[] {
  const errors: number[] = [];
  for (const stack = [root]; stack.length > 0 && errors.length < MAX_ERRORS; ) {
    const node = stack.pop() as Node;
    const faulty = node.isError ? [] : node.children.filter((child) => child.hasError || child.isMissing);
    if (faulty.length === 0 && (node.hasError || node.isMissing)) errors.push(node.startIndex);
    stack.push(...faulty.slice(0, MAX_ERRORS).reverse());
  }
  return errors;
}

/** Comments and attributes, found by where they begin or end. */
class Trivia {
  private readonly byEnd = new Map<number, { start: number; isAttribute: boolean }>();
  private readonly byStart = new Map<number, { end: number; isAttribute: boolean }>();
  private readonly headerEnd: number;

  constructor(private readonly text: string) {
    this.headerEnd = headerEnd(text);
  }

  add([start, end]: Span, isAttribute: boolean): void {
    this.byEnd.set(end, { start, isAttribute });
    this.byStart.set(start, { end, isAttribute });
  }

  /** What leads up to the declaration whose node begins at `from`. */
  before(from: number): Pick<Declaration, 'head' | 'doc' | 'attributes'> & { start: number } {
    const { text } = this;
    let start = from;
    for (;;) {
      const end = trimmedEnd(text, start);
      const item = this.byEnd.get(end);
      if (!item) break;
      const beginsLine = /^\s*$/.test(text.slice(text.lastIndexOf('\n', item.start) + 1, item.start));
      // A comment belongs to it only from lines of its own, with no blank one between.
      const isApart =
        !beginsLine ||
        /\n\s*\n/.test(text.slice(end, start)) ||
        item.start < this.headerEnd ||
        isFileDirective(text.slice(item.start, end));
      if (!item.isAttribute && isApart) break;
      start = item.start;
    }
    let doc: Span | undefined;
    let attributes: Span | undefined;
    let head = start;
    for (let item = this.byStart.get(head); item; item = this.byStart.get(head)) {
      if (item.isAttribute) attributes = [attributes?.[0] ?? head, item.end];
      else if (!attributes) doc = [start, item.end];
      for (head = item.end; /\s/.test(text[head] ?? ''); ) head++;
    }
    return { start, head, doc, attributes };
  }
}

function endsInMissing({ isMissing, lastChild }: Node): boolean {
  return isMissing || (lastChild !== null && endsInMissing(lastChild));
}

function trimmedEnd(text: string, end: number): number {
  let at = end;
  while (at > 0 && text.charCodeAt(at - 1) <= 32) at--;
  return at;
}

class Extraction {
  readonly declarations: Declaration[] = [];
  readonly trivia: Trivia;
  /** What holds the current node. A scope has no place among the declarations. */
  private readonly open: { end: number; place: number; isLocal: boolean }[] = [];

  constructor(
    private readonly text: string,
    private readonly grammar: Grammar,
  ) {
    this.trivia = new Trivia(text);
  }

  span(node: Node): Span {
    return [node.startIndex, Math.max(node.startIndex, trimmedEnd(this.text, node.endIndex))];
  }

  around(offset: number): { place: number; isLocal: boolean } {
    while (this.open.length > 0 && this.open[this.open.length - 1].end <= offset) this.open.pop();
    return this.open.at(-1) ?? { place: -1, isLocal: false };
  }

  enterScope(node: Node): void {
    this.open.push({ ...this.around(node.startIndex), end: node.endIndex, isLocal: true });
  }

  /** The declarations that one node makes. Those with nodes of their own lie within the first. */
  declare(node: Node, all: Found[]): void {
    const outside = this.around(node.startIndex);
    for (const found of all) {
      if (!found.name || found.name.isMissing) continue;
      const { place, isLocal } = found.node ? this.around(found.node.startIndex) : outside;
      // One package ends where the next begins.
      const holder = found.isOpenEnded ? undefined : this.declarations[place];
      const isStatement = !holder || !isType(holder) || !holder.isLocal;
      const isDeclared = (): boolean =>
        this.declarations.some(
          (one) => one.name === found.name?.text && `${one.containers}` === `${holder?.containers}`,
        );
      const isLocalName =
        isLocal && isStatement && (found.kind === 'variable' || found.kind === 'field' || found.isPrototype);
      if (found.isHoisted ? holder?.kind !== 'constructor' || isDeclared() : isLocalName) continue;
      const declaration = this.describe(found.node ?? node, found, holder, holder ? place : -1, isLocal);
      this.declarations.push(declaration);
      const end = found.isOpenEnded ? this.text.length : (declaration.share ?? declaration.whole)[1];
      if (!found.share)
        this.open.push({ end, place: this.declarations.length - 1, isLocal: isLocal || isFunction(declaration) });
    }
  }

  private describe(
    node: Node,
    found: Found,
    holder: Declaration | undefined,
    parent: number,
    isLocal: boolean,
  ): Declaration {
    const { text } = this;
    let outer = node;
    for (let above = outer.parent; above && this.grammar.wraps?.(above); above = outer.parent) outer = above;
    const [from, nodeEnd] = this.span(outer);
    const end = text[nodeEnd] === ';' && text[nodeEnd - 1] !== ';' ? nodeEnd + 1 : nodeEnd;
    const { start, head, doc, attributes } = this.trivia.before(from);
    const bodyNode = found.body === undefined ? field(node, 'body') : found.body;
    const body = bodyNode ? this.span(bodyNode) : undefined;

    const nameNode = found.name as Node;
    const written = found.label ?? nameNode.text.replace(/^(["'])(.*)\1$/s, '$2');
    const names = found.kind === 'namespace' ? written.split(/\.|::|\\/) : [written];
    const name = names.at(-1) as string;
    const isMember = holder !== undefined && (isType(holder) || holder.kind === 'impl');
    const isConstructor = name === holder?.name || name === this.grammar.constructorName;
    const asMember = found.kind === 'variable' ? 'field' : isConstructor ? 'constructor' : 'method';
    // In C, a struct that is written inside a typedef or a variable is no member of it.
    const isBeside = /^(type|variable)$/.test(holder?.kind ?? '') && /^(struct|enum)$/.test(found.kind);
    const holderPath = isBeside || found.isHoisted ? holder?.containers : holder && [...holder.containers, holder.name];
    const showsValue =
      /^(variable|field|type)$/.test(found.kind) || (found.kind === 'property' && body && body[1] - body[0] < 40);
    const signatureEnd = body && !showsValue && body[0] > head ? body[0] : end;
    const signature = text
      .slice(head, Math.min(signatureEnd, head + 4 * MAX_SIGNATURE))
      .replace(/\s+/g, ' ')
      .replace(/[ ;:]*$|\s*=>\s*$/, '');
    const limit = showsValue ? MAX_SIGNATURE / 2 : MAX_SIGNATURE;
    return {
      name,
      at: nameNode.startIndex + (found.label ? 0 : nameNode.text.lastIndexOf(name)),
      kind: isMember && /^(function|variable)$/.test(found.kind) ? asMember : found.kind,
      parent,
      containers: [...(holderPath ?? []), ...(found.qualifier ?? []), ...names.slice(0, -1)],
      parameters: found.parameters,
      whole: [start, end],
      head,
      doc: found.doc ? this.span(found.doc) : doc,
      attributes,
      body,
      share: found.share && this.span(found.share),
      isInseparable: found.share && found.isInseparable,
      signature: signature.length > limit ? `${signature.slice(0, limit)}…`.toWellFormed() : signature,
      bases: (found.bases ?? []).flatMap((base) => (base ? { name: base.text, at: base.startIndex } : [])),
      isPrototype: Boolean(found.isPrototype),
      isCut: node.hasError && endsInMissing(node),
      isLocal,
    };
  }
}

export function extract(root: Node, grammar: Grammar, text: string, imports?: ImportRules): FileSyntax {
  const { rules, scopes, attributes, strings } = grammar;
  const extraction = new Extraction(text, grammar);
  const prose: number[] = [];
  for (const node of root.descendantsOfType([...COMMENTS, ...attributes, ...strings])) {
    const { type } = node;
    const span: Span = strings.includes(type) ? [node.startIndex, node.endIndex] : extraction.span(node);
    if (!strings.includes(type)) extraction.trivia.add(span, attributes.includes(type));
    if (!attributes.includes(type) && span[0] >= (prose.at(-1) ?? 0)) prose.push(...span);
  }
  for (const node of root.descendantsOfType([...new Set([...Object.keys(rules), ...scopes])])) {
    const { type } = node;
    const rule = node.isNamed && Object.hasOwn(rules, type) ? rules[type] : undefined;
    if (rule)
      extraction.declare(
        node,
        [(typeof rule === 'string' ? { kind: rule, name: field(node, 'name') } : rule(node)) ?? []].flat(),
      );
    else if (scopes.includes(type)) extraction.enterScope(node);
  }
  return {
    declarations: extraction.declarations,
    imports: withComments(imports?.read(root, text) ?? [], text, (at) => extraction.trivia.before(at).start),
    importsStart: importsStartIn(root, imports, text),
    prose,
    errors: errorsIn(root),
  };
}
