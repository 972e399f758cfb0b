/** Reads from the tree what a name does at each of its places. */
import type { Node } from 'web-tree-sitter';
import { escapeRegExp } from '../../base/glob.ts';
import { childrenOf, field } from '../common/grammar.ts';
import type { NameUse, Receiver } from '../common/late-binding.ts';
import { callOf, takenBy } from './calls.ts';
import { useInText } from './strings.ts';

/** These take an object, and then the name of one of its members. */
const REFLECTION = /(?:^|\.)(?:(?:get|has|set|del)attr|patch\.object|spy|getattr_static)$/;
const LITERALS = /^(?:(?:concatenated_)?string|integer|float|tuple|(?:list|set|dictionary)(?:_comprehension)?)$/;
const TARGET_LISTS = ['pattern_list', 'tuple_pattern', 'list_pattern', 'list_splat_pattern'];
const MAKES_TYPE = /^(TypeVar(Tuple)?|ParamSpec|NewType|TypedDict|NamedTuple|namedtuple|\w*Enum|type)$/;
const TAKES_TEXT =
  /^(print|_|\w*gettext\w*|(starts|ends)with|replace|[lr]?split|join|write|open|debug|info|warn(ing)?)$/;
const NAMES_OF_THINGS = /__(name|qualname|dict|all)__|\b(dir|vars|globals)\(|\battr/;
const HOLE = '\\w+';

function around(node: Node, test: (above: Node) => boolean): Node | undefined {
  for (let above = node.parent; above; above = above.parent) if (test(above)) return above;
  return undefined;
}

function isField(node: Node, name: string): boolean {
  return field(node.parent, name)?.id === node.id;
}

/** The function or class whose body holds a node. A signature belongs to the scope around its function. */
function scopeOf(node: Node): Node | undefined {
  const holds = (above: Node): boolean =>
    /^(function_definition|class_definition|lambda)$/.test(above.type) &&
    (field(above, 'body')?.startIndex ?? 0) <= node.startIndex;
  return around(node, holds);
}

function isAssigned(node: Node): boolean {
  const { parent } = node;
  if (parent && TARGET_LISTS.includes(parent.type)) return isAssigned(parent);
  return (
    parent?.type === 'as_pattern_target' ||
    (/^(assignment|for_statement)$/.test(parent?.type ?? '') && isField(node, 'left'))
  );
}

function lastName(node: Node | null): Node | null {
  return node?.type === 'attribute' ? field(node, 'attribute') : node?.type === 'identifier' ? node : null;
}

function isSelf(node: Node): boolean {
  const isMethod = (above: Node): boolean =>
    above.type === 'function_definition' && scopeOf(above)?.type === 'class_definition';
  const method = /^(self|cls)$/.test(node.text) ? around(node, isMethod) : undefined;
  const [first] = childrenOf(field(method, 'parameters'));
  return (first?.firstNamedChild ?? first)?.text === node.text;
}

function receiverOf(node: Node): Receiver {
  if (node.type === 'identifier' && isSelf(node)) return { kind: 'self' };
  if (node.type === 'call' && field(node, 'function')?.text === 'super') return { kind: 'super' };
  if (LITERALS.test(node.type)) return { kind: 'literal' };
  const last = lastName(node);
  let first: Node | null = node;
  while (first?.type === 'attribute') first = field(first, 'object');
  return {
    kind: 'other',
    last: last ? { name: last.text, at: last.startIndex } : undefined,
    first: first?.type === 'identifier' ? first.text : undefined,
  };
}

function asValue(node: Node): Partial<NameUse> {
  const call = node.parent?.type === 'call' ? node.parent : undefined;
  return {
    isAssigned: isAssigned(node),
    isSelectedFrom: node.parent?.type === 'attribute',
    call: call && callOf(call),
  };
}

function isParameter(node: Node): boolean {
  const parent = node.parent as Node;
  if (/^(lambda_)?parameters$/.test(parent.type)) return true;
  return /^(typed_|default_|typed_default_)parameter$|_splat_pattern$/.test(parent.type)
    ? parent.firstNamedChild?.id === node.id && isParameter(parent)
    : false;
}

function useInCode(node: Node): NameUse {
  const [at, parent] = [node.startIndex, node.parent as Node];
  if (parent.type === 'attribute' && isField(node, 'attribute'))
    return {
      at,
      role: 'member',
      receiver: receiverOf(field(parent, 'object') as Node),
      takes: isAssigned(parent) ? takenBy(parent.parent as Node, false) : undefined,
      ...asValue(parent),
    };
  if (parent.type === 'keyword_argument' && isField(node, 'name')) {
    const callee = field(parent.parent?.parent, 'function');
    return { at, role: callee?.text.endsWith('patch.multiple') ? 'name' : 'keyword', callee: lastName(callee)?.text };
  }
  if (parent.type === 'keyword_pattern' && !node.previousSibling) return { at, role: 'keyword' };
  if (parent.type === 'dotted_name') {
    const item = parent.parent?.type === 'aliased_import' ? parent.parent : parent;
    const statement = item.parent?.type ?? '';
    if (statement === 'import_from_statement') return { at, role: isField(item, 'module_name') ? 'module' : 'import' };
    if (statement.includes('import')) return { at, role: 'module' };
    // In a pattern of `match`.
    const before = node.previousNamedSibling;
    if (before) return { at, role: 'member', receiver: receiverOf(before) };
  }
  if (isParameter(node)) return { at, role: 'parameter' };
  const isInClassBody = scopeOf(node)?.type === 'class_definition';
  const isDeclared = isAssigned(node) || (parent.type.endsWith('_definition') && isField(node, 'name'));
  return isInClassBody && isDeclared
    ? { at, role: 'attribute', takes: takenBy(parent, true) }
    : { at, role: 'variable', isInClassBody, takes: isDeclared ? takenBy(parent, false) : undefined, ...asValue(node) };
}

/** The object that a node names a member of, if it is the second argument of `getattr` or the like. */
function reflectedOn(node: Node): Node | undefined {
  const call = node.parent?.type === 'argument_list' ? node.parent.parent : undefined;
  const [object, name] = REFLECTION.test(field(call, 'function')?.text ?? '') ? childrenOf(node.parent) : [];
  return name?.id === node.id ? object : undefined;
}

function statementOf(node: Node): Node | undefined {
  return around(node, ({ type }) => type.endsWith('_statement') || type.endsWith('assignment'));
}

/** What the statement around a node assigns to, or calls a method of. */
function subjectOf(node: Node): string | undefined {
  const statement = statementOf(node);
  return (field(statement, 'left') ?? field(field(statement?.firstNamedChild, 'function'), 'object'))?.text;
}

/** The name of what a node is an argument of. */
function calleeOf(node: Node): string | undefined {
  return node.parent?.type === 'argument_list' ? lastName(field(node.parent.parent, 'function'))?.text : undefined;
}

/** As in `"name" in row`. */
function isTestedFor(string: Node): boolean {
  return (
    string.parent?.type === 'comparison_operator' &&
    /^(not )?in$/.test(string.nextSibling?.type ?? '') &&
    !NAMES_OF_THINGS.test(string.parent.text)
  );
}

function isComparedWithName(string: Node): boolean {
  return isExpected(string) && NAMES_OF_THINGS.test(statementOf(string)?.text ?? '');
}

/** Whether a string is used for its letters, or names a parameter, so that nothing can be looked up by it. */
function isMereValue(string: Node, name: string): boolean {
  const decorated = around(string, ({ type }) => type === 'decorator')?.parent;
  const parameters = childrenOf(field(field(decorated, 'definition'), 'parameters'));
  if (parameters.some((one) => (one.firstNamedChild ?? one).text === name)) return true;
  if (TAKES_TEXT.test(calleeOf(string) ?? '')) return true;
  const inList = /^(list|tuple|set)$/.test(string.parent?.type ?? '') ? (string.parent as Node) : string;
  if (/^assert(Not)?(Equal|In)$/.test(calleeOf(inList) ?? '')) return true;
  if (inList.parent?.type !== 'comparison_operator' || isTestedFor(string)) return false;
  const isAboutNames =
    NAMES_OF_THINGS.test(inList.parent.text) || /attr/.test(field(scopeOf(string), 'name')?.text ?? '');
  return !isAboutNames || isExpected(string);
}

function isAnnotation(string: Node): boolean {
  const isValue = (above: Node): boolean =>
    above.type === 'argument_list' ||
    (/^(subscript|generic_type)$/.test(above.type) && /\bLiteral$/.test(above.firstNamedChild?.text ?? ''));
  if (around(string, ({ type }) => type === 'type')) return !around(string, isValue);
  return calleeOf(string) === 'cast' && !string.previousNamedSibling;
}

function isExpected(string: Node): boolean {
  const checks = (above: Node): boolean =>
    above.type === 'assert_statement'
      ? (above.firstNamedChild?.endIndex ?? 0) >= string.endIndex
      : above.type === 'call' && /^(assert|raises$|warns$)/.test(lastName(field(above, 'function'))?.text ?? '');
  const isInTest = field(scopeOf(string), 'name')?.text.startsWith('test');
  return (
    around(string, checks) !== undefined || Boolean(isInTest && /^(msg|message|expect)/.test(subjectOf(string) ?? ''))
  );
}

function useInString(string: Node, at: number, name: string, text: string): NameUse {
  const parent = string.parent as Node;
  if (/^(expression_statement|block|module)$/.test(parent.type)) {
    const isExample = /^\s*(>>>|\.\.\.) [^#'"]*$/.test(text.slice(text.lastIndexOf('\n', at) + 1, at));
    return isExample ? { at, role: 'example', isQuoted: true } : { at, role: 'comment' };
  }
  const before = text.slice(string.firstChild?.endIndex, at);
  const after = text.slice(at + name.length, string.lastChild?.startIndex);
  const isQuoted = true;
  if (isAnnotation(string))
    return before.endsWith('.')
      ? { at, role: 'member', receiver: { kind: 'other' } }
      : { at, role: 'variable', isInClassBody: scopeOf(string)?.type === 'class_definition' };
  if (before !== '' || after !== '') {
    const use = useInText(at, before.slice(-300), after.slice(0, 300));
    return (use.role === 'text' || use.role === 'code') && isExpected(string) ? { ...use, role: 'expected' } : use;
  }
  const object = reflectedOn(string);
  if (object) return { at, role: 'member', isQuoted, receiver: receiverOf(object) };
  const subject = subjectOf(string);
  if (subject === '__all__') return { at, role: 'export', isQuoted };
  if (/^__(slots|match_args)__$/.test(subject ?? '') && scopeOf(string)?.type === 'class_definition')
    return { at, role: 'member', isQuoted, receiver: { kind: 'self' } };
  const target = field(parent.parent?.parent, 'left');
  if (
    parent.type === 'argument_list' &&
    !string.previousNamedSibling &&
    target?.text === name &&
    MAKES_TYPE.test(calleeOf(string) ?? '')
  )
    return { at, role: 'label', isQuoted, labelled: target.startIndex };
  if (isMereValue(string, name)) return { at, role: isComparedWithName(string) ? 'expected' : 'text', isQuoted };
  const isArgumentKey = /^(get|pop|setdefault)$/.test(calleeOf(string) ?? '') && !string.previousNamedSibling;
  const isIndex =
    parent.type === 'subscript' && !/__dict__|\b(globals|vars)\(/.test(field(parent, 'value')?.text ?? '');
  return {
    at,
    role: isIndex || isArgumentKey || isTestedFor(string) || isField(string, 'key') ? 'key' : 'name',
    isConstant: parent.type === 'assignment',
    isQuoted,
  };
}

/** A regular expression for the strings that an expression can give. */
function shapeOf(node: Node | null): string {
  if (node?.type === 'string')
    return childrenOf(node, 'string_content', 'interpolation')
      .map((part) =>
        part.type === 'interpolation'
          ? HOLE
          : part.text
              .split(/%(?:\(\w+\))?[sd]|\{\w*\}/)
              .map(escapeRegExp)
              .join(HOLE),
      )
      .join('');
  if (node?.type === 'binary_operator')
    return shapeOf(field(node, 'left')) + (field(node, 'operator')?.type === '+' ? shapeOf(field(node, 'right')) : '');
  const method = node?.type === 'call' ? field(node, 'function') : null;
  return lastName(method)?.text === 'format' ? shapeOf(field(method, 'object')) : HOLE;
}

/** Reflection such as `getattr(self, f"visit_{kind}")`, also by way of a variable. */
function computedUses(root: Node, text: string, name: string): NameUse[] {
  const fits = (shape: string): boolean =>
    shape.includes(HOLE) && /[a-z]{2}/i.test(shape.replaceAll(HOLE, ' ')) && new RegExp(`^${shape}$`).test(name);
  return [...text.matchAll(/attr\(/g)].flatMap(({ index }): NameUse[] => {
    const argument = childrenOf(root.descendantForIndex(index + 4, index + 5)?.parent)[1];
    const object = argument && reflectedOn(argument);
    if (!object) return [];
    const assignments =
      argument.type === 'identifier' ? (scopeOf(argument)?.descendantsOfType('assignment') ?? []) : [];
    const values = assignments
      .filter((one) => field(one, 'left')?.text === argument.text)
      .map((one) => field(one, 'right'));
    return [argument, ...values].map(shapeOf).some(fits)
      ? [{ at: argument.startIndex, role: 'computed', receiver: receiverOf(object) }]
      : [];
  });
}

export function usesOf(root: Node, text: string, name: string, offsets: number[]): NameUse[] {
  const written = offsets.map((at): NameUse => {
    const node = root.descendantForIndex(at, at + name.length) as Node;
    if (node.type === 'identifier') return useInCode(node);
    const string = node.type === 'string' ? node : around(node, ({ type }) => type === 'string');
    return string
      ? useInString(string, at, name, text)
      : { at, role: node.type === 'comment' ? 'comment' : 'variable' };
  });
  return [...written, ...computedUses(root, text, name)];
}
