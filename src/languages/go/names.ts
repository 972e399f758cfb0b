/** Only the names of packages matter to a move, since the files of a package share the rest. */
import { childAt, closest, type NameRules, type PlainNode, type Role } from '../common/names.ts';

const SCOPES = ['block', 'if_statement', 'for_statement', 'expression_switch_statement', 'type_switch_statement'];
const CASES = ['expression_case', 'type_case', 'default_case', 'communication_case'];

/** A variable is seen only after its statement, so that `url, err := url.Parse(s)` uses the package. */
function after(statement: PlainNode): Role | undefined {
  const holder = closest(statement, [...SCOPES, ...CASES]);
  return holder && { scope: { ...holder, span: [statement.span[1], holder.span[1]] } };
}

function roleOf(node: PlainNode, text: string): Role | undefined {
  const { parent, field } = node;
  if (!parent || /^(import_spec|package_clause)$/.test(parent.type)) return undefined;
  if (field === 'name' && parent.type.endsWith('parameter_declaration'))
    return { scope: childAt(parent.parent?.parent, 'body') ?? node };
  if (field === 'name' && /^(var|const)_spec$/.test(parent.type)) return after(parent);
  const isDeclared = parent.field === 'left' && /^\s*:=/.test(text.slice(parent.span[1], parent.span[1] + 20));
  if (isDeclared && parent.parent) return after(parent.parent);
  return field === 'operand' || field === 'package' ? 'use' : undefined;
}

export const names: NameRules = {
  identifiers: ['identifier', 'package_identifier'],
  roleOf,
  memberOf: ({ field, parent }) =>
    field === 'operand' || field === 'package' ? childAt(parent, field === 'operand' ? 'field' : 'name') : undefined,
  isDeferred: () => true,
};
