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
import type { SymbolKind } from '../common/model.ts';

const FUNCTIONS = ['arrow_function', 'function_expression', 'generator_function'];

function basesOf(node: Node): Found['bases'] {
  const clauses = childrenOf(node, 'class_heritage', 'extends_type_clause').flatMap((clause) => childrenOf(clause));
  return clauses
    .flatMap((part) => (part.type.endsWith('_clause') ? childrenOf(part) : part))
    .filter(({ type }) => type !== 'type_arguments')
    .map(typeName);
}

const typeOf = (kind: SymbolKind) => (node: Node) => ({ kind, name: field(node, 'name'), bases: basesOf(node) });

/** A name that is given a value. A function or class as the value decides what it is. */
function holding(kind: SymbolKind, name: Node | null, value: Node | null): Found {
  if (value?.type === 'class') return { kind: 'class', name, body: field(value, 'body'), bases: basesOf(value) };
  return value && FUNCTIONS.includes(value.type)
    ? { kind: 'function', name, body: field(value, 'body') }
    : { kind, name, body: value };
}

/** The names that a pattern binds, at any depth. */
function boundBy(pattern: Node | null): Node[] {
  if (!pattern || /^(identifier|shorthand_property_identifier_pattern)$/.test(pattern.type))
    return pattern ? [pattern] : [];
  const inner = field(pattern, 'left') ?? field(pattern, 'value');
  return inner ? boundBy(inner) : childrenOf(pattern).flatMap(boundBy);
}

function variables(statement: Node): Found[] {
  if (statement.parent?.type === 'for_statement') return [];
  const parts = childrenOf(statement, 'variable_declarator');
  return parts.flatMap((part) => {
    const [target, value] = [field(part, 'name'), field(part, 'value')];
    if (target?.type === 'identifier')
      return { ...holding('variable', target, value), share: parts.length > 1 ? part : undefined };
    // That is an import, whose names are declared where they come from.
    if (/^\(?(require|await import)\(/.test(value?.text ?? '')) return [];
    return inseparable(
      part,
      boundBy(target).map((name) => ({ kind: 'variable', name, body: null })),
    );
  });
}

/** Not that of a type that is written in place, in a signature. */
function member(kind: SymbolKind): (node: Node) => Found | undefined {
  return (node) => {
    let holder = node.parent?.type === 'object_type' ? node.parent.parent : undefined;
    while (holder?.type === 'intersection_type') holder = holder.parent;
    if (holder && holder.type !== 'type_alias_declaration') return undefined;
    const name = field(node, 'name');
    return {
      kind: name?.text === 'constructor' ? 'constructor' : kind,
      name,
      isPrototype: node.parent?.type === 'class_body',
    };
  };
}

/** `exports.f = 1`, `A.prototype.f = 1` and `a.f = function`, outside functions. */
function assigned(target: Node, value: Node | null): Found | undefined {
  if (target.text === 'module.exports') {
    const name = /^(class|function_expression|generator_function)$/.test(value?.type ?? '') && field(value, 'name');
    return name ? holding('variable', name, value) : undefined;
  }
  if (target.type !== 'member_expression') return undefined;
  const found = holding('variable', field(target, 'property'), value);
  const object = (field(target, 'object') as Node).text;
  const owner = object.replace(/^(module\.)?exports$|\.prototype$/, '');
  return found.kind === 'variable' && owner === object
    ? undefined
    : { ...found, qualifier: owner ? owner.split('.') : [] };
}

function functionAround(node: Node): Node | null {
  let above = node.parent;
  while (
    above &&
    !/^(function_(declaration|expression)|generator_function|method_definition|class_body)/.test(above.type)
  )
    above = above.parent;
  return above;
}

/** `this.f = 1` in a constructor, and `self.f = function` in a factory. */
function assignedWithin(statement: Node, target: Node, value: Node | null, declaresFields: boolean): Found | undefined {
  const [object, name] = [field(target, 'object')?.text ?? '', field(target, 'property')];
  if (!name || !/^[\w$.]+$/.test(object) || target.text === 'module.exports') return undefined;
  const found = holding('property', name, value);
  if (!/^(this|self|that)$/.test(object))
    return found.kind === 'property' && !/^(module\.)?exports$/.test(object)
      ? undefined
      : { ...assigned(target, value), ...found };
  const maker = functionAround(statement);
  const makerName = (field(maker, 'name') ?? field(maker?.parent, 'name'))?.text ?? '';
  if (maker?.parent?.type === 'class_body' && object === 'this') {
    const isDeclared = childrenOf(maker.parent).some(
      (one) => (field(one, 'name') ?? field(one, 'property'))?.text === name.text,
    );
    if (declaresFields || isDeclared || value?.text.startsWith(`${target.text}.`)) return undefined;
    return { ...found, kind: found.kind === 'function' ? 'method' : 'field', isHoisted: true };
  }
  if (found.kind !== 'property') return found;
  // Only a function that is called with `new` gives its object fields, each where it first sets it.
  const isFirst = (): boolean =>
    field(maker, 'body')
      ?.descendantsOfType('assignment_expression')
      .find((one) => field(one, 'left')?.text === target.text)?.startIndex === target.startIndex;
  return /^[A-Z]/.test(makerName) && isFirst() ? found : undefined;
}

const assignments = (declaresFields: boolean) => (statement: Node) => {
  const { parent, firstNamedChild: first } = statement;
  if (first?.type !== 'assignment_expression') return undefined;
  if (parent?.type === 'program') return chained(first, assigned);
  // Without braces around it, it could not be taken out.
  if (parent?.type !== 'statement_block') return undefined;
  return chained(first, (target, value) => assignedWithin(statement, target, value, declaresFields));
};

function keepsValue(node: Node): boolean {
  const called = field(node.type === 'arguments' ? node.parent : node, 'function');
  return (
    /^(as|satisfies|parenthesized)_expression$/.test(node.type) || /^Object\.(freeze|seal)$/.test(called?.text ?? '')
  );
}

/** Whether an object is the value of a module's variable or export, or of a member of such an object. */
function isNamedObject(object: Node | null): boolean {
  let holder = object?.parent;
  while (holder && keepsValue(holder)) holder = holder.parent;
  if (holder?.type === 'pair') return isNamedObject(holder.parent);
  if (
    holder?.type === 'assignment_expression' &&
    !/^(module\.)?exports\b|\.prototype$/.test(holder.text.split(/\s*=/, 1)[0])
  )
    return false;
  const statement = /^(variable_declarator|assignment_expression)$/.test(holder?.type ?? '') ? holder?.parent : holder;
  const isStatement = /^(\w+_declaration|(export|expression)_statement)$/.test(statement?.type ?? '');
  return isStatement && /^(program|export_statement)$/.test(statement?.parent?.type ?? '');
}

function pair(node: Node): Found | undefined {
  const [key, value] = [field(node, 'key'), field(node, 'value')];
  if (value && FUNCTIONS.includes(value.type)) return holding('method', key, value);
  // `parse: parse` only passes on what is declared elsewhere.
  const isOwn = /^["']?[\p{L}_$][\p{L}\p{N}_$]*["']?$/u.test(key?.text ?? '') && key?.text !== value?.text;
  return isOwn && isNamedObject(node.parent) ? holding('property', key, value) : undefined;
}

/** `constructor(private id: number)`. To take it out alone would shift the arguments after it. */
function parameterProperty(node: Node): Found[] | undefined {
  if (!node.children.some(among('accessibility_modifier', 'override_modifier', 'readonly'))) return undefined;
  return inseparable(node, [{ kind: 'field', name: field(node, 'pattern'), body: null, isHoisted: true }]);
}

const classField = (node: Node): Found =>
  holding('field', field(node, 'name') ?? field(node, 'property'), field(node, 'value'));

export const typescript: Grammar = {
  rules: {
    class_declaration: typeOf('class'),
    abstract_class_declaration: typeOf('class'),
    interface_declaration: typeOf('interface'),
    enum_declaration: 'enum',
    enum_body: (body) => childrenOf(body).map((node) => ({ kind: 'field', node, name: field(node, 'name') ?? node })),
    type_alias_declaration: (node) => ({ kind: 'type', name: field(node, 'name'), body: field(node, 'value') }),
    internal_module: 'namespace',
    module: 'namespace',
    function_declaration: 'function',
    generator_function_declaration: 'function',
    function_signature: (node) => ({ kind: 'function', name: field(node, 'name'), isPrototype: true }),
    method_definition(node) {
      const name = field(node, 'name');
      const isAccessor = node.children.some(among('get', 'set'));
      return { kind: name?.text === 'constructor' ? 'constructor' : isAccessor ? 'property' : 'method', name };
    },
    method_signature: member('method'),
    property_signature: member('property'),
    abstract_method_signature: 'method',
    public_field_definition: classField,
    field_definition: classField,
    required_parameter: parameterProperty,
    optional_parameter: parameterProperty,
    lexical_declaration: variables,
    variable_declaration: variables,
    expression_statement: assignments(true),
    pair,
  },
  wraps: among('export_statement', 'ambient_declaration', 'expression_statement'),
  scopes: [...FUNCTIONS, 'class_static_block', 'if_statement', 'for_statement', 'for_in_statement', 'try_statement'],
  attributes: ['decorator'],
  strings: ['string_fragment', 'jsx_text', 'regex_pattern'],
};

/** There, a class has the fields that its constructor sets. */
export const javascript: Grammar = {
  ...typescript,
  rules: { ...typescript.rules, expression_statement: assignments(false) },
};
