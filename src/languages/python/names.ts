/** Which identifiers bind a name, and for which scope. */
import type { Node } from 'web-tree-sitter';
import { childrenOf, field } from '../common/grammar.ts';
import { holds, type Import, spanOf } from '../common/imports.ts';
import type { Mention } from '../common/model.ts';
import { childAt, closest, type NameRules, namesWithin, type PlainNode, type Role } from '../common/names.ts';
import { FOR_TYPES } from './imports.ts';

const FUNCTIONS = ['function_definition', 'lambda'];
const SCOPES = [...FUNCTIONS, 'class_definition'];
const IMPORTS = ['import_statement', 'import_from_statement', 'future_import_statement'];
const PATTERN = /^(pattern_list|(tuple|list|list_splat|dictionary_splat)_pattern)$/;

function boundIn(scope: PlainNode | undefined, identifier: PlainNode, text: string): Role {
  const name = text.slice(...identifier.span);
  const block = scope ? undefined : closest(identifier, ['block']);
  if (block) {
    const condition = block.field === 'consequence' ? childAt(block.parent, 'condition') : undefined;
    const isTypeOnly = condition && FOR_TYPES.test(text.slice(...condition.span));
    return { top: { head: identifier.span[0], isConditional: true, isTypeOnly } };
  }
  const isGlobal = ({ type, children }: PlainNode): boolean =>
    type === 'global_statement'
      ? children.some(({ span }) => text.slice(...span) === name)
      : !SCOPES.includes(type) && /block|statement|clause/.test(type) && children.some(isGlobal);
  return scope?.children.some(isGlobal) ? 'assignment' : { scope };
}

function roleOf(identifier: PlainNode, text: string): Role | undefined {
  if (identifier.field === 'attribute' || closest(identifier, IMPORTS)) return undefined;
  let node = identifier;
  const isTarget = (): boolean => node.parent?.type === 'tuple' && node.parent.parent?.type === 'as_pattern_target';
  while (node.parent && (PATTERN.test(node.parent.type) || isTarget())) node = node.parent;
  const { parent, field: place } = node;
  const type = parent?.type ?? '';
  if (type === 'keyword_argument' && place === 'name') return undefined;
  const isParameter =
    /^(lambda_)?parameters$/.test(type) ||
    (type.endsWith('default_parameter') && place === 'name') ||
    (type === 'typed_parameter' && place !== 'type');
  if (isParameter) return { scope: closest(node, FUNCTIONS) };
  if (type === 'for_in_clause' && place === 'left') return { scope: parent?.parent };
  if (place === 'name' && SCOPES.includes(type)) return boundIn(closest(parent, SCOPES), identifier, text);
  const scope = closest(node, SCOPES);
  if (type === 'augmented_assignment' && place === 'left' && !scope) return 'assignment';
  const isBound =
    (place === 'left' && /^((augmented_)?assignment|for_statement)$/.test(type)) ||
    (place === 'name' && type === 'named_expression') ||
    type === 'as_pattern_target' ||
    (parent?.field === 'left' && parent.parent?.type === 'type_alias_statement');
  return isBound ? boundIn(scope, identifier, text) : 'use';
}

const isInBody = (scope: PlainNode, { span }: PlainNode): boolean =>
  holds(childAt(scope, 'body')?.span ?? [0, 0], span[0]);

/** Defaults, annotations and bases are looked up outside. A class's names are not seen from its methods. */
function reaches(scope: PlainNode, node: PlainNode): boolean {
  if (!SCOPES.includes(scope.type)) return true;
  // In a class, `a = a` reads the outer name, so there an outer name always counts as used.
  return scope.type !== 'class_definition' && isInBody(scope, node);
}

function isDeferred(identifier: PlainNode): boolean {
  for (let scope = closest(identifier, FUNCTIONS); scope; scope = closest(scope, FUNCTIONS))
    if (isInBody(scope, identifier)) return true;
  return false;
}

/** Types in quotes. */
function impliedBy(node: PlainNode, text: string): Mention[] {
  if (node.type !== 'string_content') return [];
  const holder = closest(node, ['type', 'generic_type', 'subscript', 'call', 'block']);
  const head = holder?.children[0] && text.slice(...holder.children[0].span);
  const isType =
    holder?.type === 'call'
      ? /\b(cast|TypeVar)$/.test(head ?? '')
      : holder?.type === 'subscript'
        ? /\b(Union|Optional|Callable|[Ll]ist|[Dd]ict|[Tt]uple|[Tt]ype|[Ss]et|Sequence|Mapping|Iterable)$/.test(
            head ?? '',
          )
        : holder?.type === 'type';
  const isLiteral = /\bLiteral\[[^\]]*$/.test(text.slice(Math.max(0, node.span[0] - 400), node.span[0]));
  return isType && !isLiteral ? namesWithin(text, node.span) : [];
}

function exportsOf({ firstNamedChild: assignment }: Node): Import[] {
  const list = field(assignment, 'right');
  if (!assignment || field(assignment, 'left')?.text !== '__all__' || !list) return [];
  const span = spanOf(assignment);
  const listed = childrenOf(list, 'string').map((item) => {
    const name = item.text.slice(1, -1);
    return { kind: 'named' as const, name, local: name, span: spanOf(item) };
  });
  return [{ kind: 'reexport', module: '', moduleSpan: span, span, whole: span, names: listed, list: spanOf(list) }];
}

export const names: NameRules = {
  identifiers: ['identifier'],
  roleOf,
  memberOf: ({ field: place, parent }) => (place === 'object' ? childAt(parent, 'attribute') : undefined),
  isDeferred,
  reaches,
  impliedBy,
  exportsIn: (root) => childrenOf(root, 'expression_statement').flatMap(exportsOf),
};
