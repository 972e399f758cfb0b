/** Which of a file's own and imported names its code uses. Moves need this, so it is not read with the syntax. */
import type { Node } from 'web-tree-sitter';
import { addTo } from '../../base/collections.ts';
import { holds, type Import } from './imports.ts';
import type { Mention, Span } from './model.ts';

/** A use of a name that no function or block around it declares. */
export interface NameUse extends Mention {
  /** `b` and `c` in `a.b.c`. */
  members: Mention[];
  isAssigned?: boolean;
  /** It is no identifier of the code, and may be no use at all. */
  isImplied?: boolean;
  /** It does not run while the file loads: it is in a function, or in a type that is never evaluated. */
  isDeferred: boolean;
}

/** A name that is declared at the top of the file. */
export interface TopName extends Mention {
  /** Where its statement begins, past any decorators. */
  head: number;
  /** Set if its own statement exports it. */
  exportedAs?: string;
  isTypeOnly?: boolean;
  isConditional?: boolean;
  /** The comment that declares it, or imports it. */
  comment?: Span;
  /** It has its value before the file runs. */
  isHoisted?: boolean;
}

export interface FileNames {
  uses: NameUse[];
  declared: TopName[];
  /** What functions and blocks declare. */
  locals: string[];
  /** Lists that export the file's own names. `name` is the one in the file, and `local` the one that others see. */
  exports: Import[];
}

/** A named node as plain data, since its parents are asked for again and again. */
export interface PlainNode {
  type: string;
  field: string | null;
  span: Span;
  parent: PlainNode | undefined;
  children: PlainNode[];
}

/** A binding with no `scope` is at the top of the file. */
export type Role = 'use' | 'assignment' | { scope?: PlainNode; top?: Omit<TopName, keyof Mention> };

export interface NameRules {
  identifiers: string[];
  roleOf(identifier: PlainNode, text: string): Role | undefined;
  /** The name after the dot, if the node stands before one. */
  memberOf(node: PlainNode): PlainNode | undefined;
  isDeferred(identifier: PlainNode): boolean;
  /** Whether a scope's names are seen from an identifier within it. Default: always. */
  reaches?(scope: PlainNode, identifier: PlainNode): boolean;
  /** Uses that are no identifiers, such as types in strings and comments. */
  impliedBy?(node: PlainNode, text: string): Mention[];
  /** Types that a comment at the top of the file declares. */
  declaredIn?(node: PlainNode, text: string): Mention[];
  exportsIn?(root: Node): Import[];
}

export function closest(node: PlainNode | undefined, types: string[]): PlainNode | undefined {
  let above = node?.parent;
  while (above && !types.includes(above.type)) above = above.parent;
  return above;
}

export function childAt(node: PlainNode | undefined, field: string): PlainNode | undefined {
  return node?.children.find((child) => child.field === field);
}

/** The first name of each dotted name in a stretch of text. */
export function namesWithin(text: string, span: Span): Mention[] {
  return [...text.slice(...span).matchAll(/(?<![\p{L}\p{N}_$.])[\p{L}_$][\p{L}\p{N}_$]*/gu)].map((found) => ({
    name: found[0],
    at: span[0] + found.index,
  }));
}

function plainNodes(root: Node): PlainNode[] {
  const cursor = root.walk();
  const all: PlainNode[] = [];
  const open: (PlainNode | undefined)[] = [];
  for (let isDone = false; !isDone; ) {
    let node = open.at(-1);
    if (cursor.nodeIsNamed) {
      const span: Span = [cursor.startIndex, cursor.endIndex];
      node = { type: cursor.nodeType, field: cursor.currentFieldName, span, parent: node, children: [] };
      node.parent?.children.push(node);
      all.push(node);
    }
    if (cursor.gotoFirstChild()) open.push(node);
    else
      while (!isDone && !cursor.gotoNextSibling()) {
        isDone = !cursor.gotoParent();
        open.pop();
      }
  }
  cursor.delete();
  return all;
}

export function readNames(root: Node, rules: NameRules, text: string): FileNames {
  const mentionOf = ({ span }: PlainNode): Mention => ({ name: text.slice(...span), at: span[0] });
  const scopes = new Map<string, PlainNode[]>();
  const declared: TopName[] = [];
  const found: [PlainNode, NameUse][] = [];
  for (const node of plainNodes(root)) {
    for (const implied of rules.impliedBy?.(node, text) ?? [])
      found.push([node, { ...implied, members: [], isDeferred: true, isImplied: true }]);
    for (const one of rules.declaredIn?.(node, text) ?? [])
      declared.push({
        ...one,
        head: one.at,
        exportedAs: one.name,
        isTypeOnly: true,
        isHoisted: true,
        comment: node.span,
      });
    const role = rules.identifiers.includes(node.type) ? rules.roleOf(node, text) : undefined;
    if (!role) continue;
    const mention = mentionOf(node);
    if (typeof role === 'string') {
      const members: Mention[] = [];
      for (let member = rules.memberOf(node); member; member = member.parent && rules.memberOf(member.parent))
        members.push(mentionOf(member));
      found.push([
        node,
        { ...mention, members, isAssigned: role === 'assignment', isDeferred: rules.isDeferred(node) },
      ]);
    } else if (role.scope) addTo(scopes, mention.name, role.scope);
    else declared.push({ ...mention, head: mention.at, ...role.top });
  }
  const isFree = ([node, { name, at }]: [PlainNode, NameUse]): boolean =>
    !scopes.get(name)?.some((scope) => holds(scope.span, at) && (rules.reaches?.(scope, node) ?? true));
  return {
    uses: found.filter(isFree).map(([, use]) => use),
    declared,
    locals: [...scopes.keys()],
    exports: rules.exportsIn?.(root) ?? [],
  };
}
