/** How a language's syntax tree declares things. A language's `syntax.ts` fills this in. */
import type { Node } from 'web-tree-sitter';
import type { SymbolKind } from './model.ts';

export interface Found {
  kind: SymbolKind;
  /** Default: the node that the rule was given. */
  node?: Node;
  name: Node | null | undefined;
  /** Where the name is not just the text of its node. */
  label?: string;
  /** Containers that the declaration names itself, as a Go method does. */
  qualifier?: string[];
  /** Default: the node's field of that name. */
  body?: Node | null;
  parameters?: string[];
  bases?: (Node | null | undefined)[];
  /** Documentation that lies inside it. */
  doc?: Node | null;
  /** Its own part of the node, where that declares several names. */
  share?: Node;
  /** If it shares the node, its part cannot be replaced or removed alone. */
  isInseparable?: boolean;
  isPrototype?: boolean;
  /** It is written in a constructor, and belongs to the class. */
  isHoisted?: boolean;
  /** It holds the rest of the file, as a package does. */
  isOpenEnded?: boolean;
}

export type Rule = SymbolKind | ((node: Node) => Found | Found[] | undefined);

export interface Grammar {
  /** Hides what the parser would stumble over. No offset may change. */
  prepare?(text: string): string;
  /** By the type of node. A bare kind takes the node's `name` field. */
  rules: Record<string, Rule>;
  /** Whether a parent is part of the declaration in it, as an `export` statement is. */
  wraps?(parent: Node): boolean;
  /** The name of a constructor, where that is not its type's. */
  constructorName?: string;
  /** Nodes, other than declared functions, whose variables are local. */
  scopes: string[];
  attributes: string[];
  /** The nodes that hold the text of strings. */
  strings: string[];
}

export function field(node: Node | null | undefined, name: string): Node | null {
  return node?.childForFieldName(name) ?? null;
}

export function childrenOf(node: Node | null | undefined, ...types: string[]): Node[] {
  return (node?.namedChildren ?? []).filter((child) =>
    types.length > 0 ? types.includes(child.type) : !child.isExtra,
  );
}

export function among(...types: string[]): (node: Node) => boolean {
  return (node) => types.includes(node.type);
}

/** The identifier that names a type: `C` in `a.b.C<D>`. */
export function typeName(type: Node | null | undefined): Node | undefined {
  if (!type || type.namedChildCount === 0) return type ?? undefined;
  const parts = type.namedChildren.filter((child) => !/argument|parameter|lifetime|specifier/.test(child.type));
  return typeName(type.type === 'subscript' ? parts[0] : parts.at(-1));
}

/** One `Found` for each name of a statement such as `int a, b;`. */
export function sharing(parts: Node[], find: (part: Node) => Found | undefined): Found[] {
  return parts.flatMap((part) => {
    const found = find(part);
    return found ? { ...found, share: parts.length > 1 ? part : undefined } : [];
  });
}

/** Names that one node gives one type or value. All of it is each one's share, since a change to it changes each. */
export function inseparable(node: Node, all: Found[]): Found[] {
  return all.map((found) => ({ ...found, share: node, isInseparable: true }));
}

/** The `Found`s of each target of an assignment such as `a = b = 1`. */
export function chained(
  assignment: Node,
  find: (target: Node, value: Node | null) => Found | Found[] | undefined,
): Found[] {
  const targets: Node[] = [];
  let value: Node | null = assignment;
  for (; value?.type === assignment.type; value = field(value, 'right')) targets.push(field(value, 'left') ?? value);
  const all = targets.flatMap((target) => find(target, value) ?? []);
  return targets.length > 1 ? inseparable(assignment, all) : all;
}

/** Each parameter's type: its text up to its name, without attributes. */
export function parameterTypes(list: Node | null): string[] {
  const parameters = (list?.text.slice(1, -1).trim() ? list : undefined)?.children ?? [];
  const types = [''];
  for (const [at, part] of parameters.entries()) {
    if (part.type === ',') types.push('');
    // C# has no node for a `params` parameter; its name is a child of the list.
    else if (part.isNamed && !part.isExtra && list?.fieldNameForChild(at) !== 'name') {
      const name = field(part, 'name') ?? childrenOf(part, 'variable_declarator')[0];
      types[types.length - 1] += part.text.slice(0, name ? name.startIndex - part.startIndex : undefined);
    }
  }
  const bare = (type: string): string => type.replace(/^(\s*(\[.*?\]|@\w+(\(.*?\))?|final\b|this\b))+/s, '');
  return types.map((type) => bare(type).trim().replace(/\s+/g, ' ')).filter(Boolean);
}
