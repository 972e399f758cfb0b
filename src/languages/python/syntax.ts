import type { Node } from 'web-tree-sitter';
import { among, chained, childrenOf, type Found, field, type Grammar, typeName } from '../common/grammar.ts';

function docstring(node: Node): Node | undefined {
  const [first] = childrenOf(field(node, 'body'));
  return first?.type === 'string' || (first?.type === 'expression_statement' && first.firstChild?.type === 'string')
    ? first
    : undefined;
}

function assigned(target: Node, body: Node | null): Found | undefined {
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
    assignment: (node) => (node.parent?.type === 'assignment' ? undefined : chained(node, assigned)),
    type_alias_statement: (node) => ({ kind: 'type', name: typeName(field(node, 'left')) }),
  },
  wraps: among('decorated_definition'),
  scopes: ['lambda', 'for_statement', 'while_statement'],
  attributes: ['decorator'],
  strings: ['string_content'],
};
