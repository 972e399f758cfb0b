import type { Node } from 'web-tree-sitter';
import {
  among,
  chained,
  childrenOf,
  type Found,
  field,
  type Grammar,
  inseparable,
  typeName,
} from '../common/grammar.ts';

function docstring(node: Node): Node | undefined {
  const [first] = childrenOf(field(node, 'body'));
  return first?.type === 'string' || (first?.type === 'expression_statement' && first.firstChild?.type === 'string')
    ? first
    : undefined;
}

const PATTERNS = ['pattern_list', 'tuple_pattern', 'list_pattern', 'list_splat_pattern'];

function assigned(target: Node, body: Node | null): Found | Found[] | undefined {
  if (PATTERNS.includes(target.type))
    return childrenOf(target).flatMap((part) => (part.text === '_' ? [] : (assigned(part, null) ?? [])));
  if (target.type === 'attribute' && field(target, 'object')?.text === 'self')
    return { kind: 'field', name: field(target, 'attribute'), body, isHoisted: true };
  return target.type === 'identifier' ? { kind: 'variable', name: target, body } : undefined;
}

export const python: Grammar = {
  // Python ends a line at a lone CR too, and the parser does not.
  prepare: (text) => text.replace(/\r(?!\n)/g, '\n'),
  rules: {
    function_definition: (node) => ({
      kind: 'function',
      name: field(node, 'name'),
      doc: docstring(node),
      isPrototype: childrenOf(node.parent, 'decorator').some(({ text }) => /\boverload$/.test(text)),
    }),
    class_definition: (node) => ({
      kind: 'class',
      name: field(node, 'name'),
      doc: docstring(node),
      bases: childrenOf(field(node, 'superclasses'))
        .filter(({ type }) => type !== 'keyword_argument')
        .map(typeName),
    }),
    assignment(node) {
      const all = node.parent?.type === 'assignment' ? [] : chained(node, assigned);
      return PATTERNS.includes(field(node, 'left')?.type ?? '') ? inseparable(node, all) : all;
    },
    type_alias_statement: (node) => ({ kind: 'type', name: typeName(field(node, 'left')) }),
  },
  constructorName: '__init__',
  wraps: among('decorated_definition'),
  scopes: ['lambda', 'for_statement', 'while_statement'],
  attributes: ['decorator'],
  strings: ['string_content'],
};
