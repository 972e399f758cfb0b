/** C and C++. */
import type { Node } from 'web-tree-sitter';
import { among, childrenOf, type Found, field, type Grammar, sharing, typeName } from '../common/grammar.ts';
import { withoutDecoratingMacros } from './macros.ts';

/** Goes down through `*`, `[]` and `()` to the name. It is a function if the last of those is its parameter list. */
function declared(declarator: Node | null): { name: Node | null; qualifier: string[]; call: Node | null } {
  const qualifier: string[] = [];
  let call: Node | null = null;
  let node = declarator;
  while (node && /_declarator$|^qualified_identifier$|^template_(function|type)$/.test(node.type)) {
    if (node.type === 'function_declarator') call = node;
    else if (/^(pointer|array|reference)_/.test(node.type)) call = null;
    const scope = typeName(field(node, 'scope'));
    if (scope) qualifier.push(scope.text);
    node = field(node, 'declarator') ?? field(node, 'name') ?? childrenOf(node).at(-1) ?? null;
  }
  return { name: node, qualifier, call };
}

function parameterType(parameter: Node): string {
  const { name } = declared(field(parameter, 'declarator'));
  const end = name && name.type === 'identifier' ? name.startIndex - parameter.startIndex : undefined;
  return parameter.text
    .slice(0, end)
    .replace(/=.*/s, '')
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/ (?=[*&])/g, '');
}

/** The parser would end a macro at its first comment. */
function withoutCommentsInMacros(text: string): string {
  return text.replace(/^[ \t]*#[ \t]*define(?:.*\\\r?\n)+.*/gm, (macro) =>
    macro.replace(/\/\*[\s\S]*?\*\//g, (comment) => comment.replace(/[^\\\r\n]|\\(?![\r\n])/g, ' ')),
  );
}

const KEYWORD =
  /^(static|extern|inline|const|struct|union|unsigned|signed|short|typedef|volatile|register|return|double|float)$/;
const BEFORE_TYPE_AND_NAME =
  /^([ \t]*(?:(?:static|extern|inline) ){0,2})([A-Za-z_]\w{4,})(?= +(?:(?:const|struct|unsigned|signed|long|enum) +)*[A-Za-z_]\w*[ *]+[A-Za-z_]\w* *[=;([,])/gm;

/** In `EXPORTED size_t count;`, the parser would take the macro for the type. It gets a qualifier in its place. */
function withoutQualifyingMacros(text: string): string {
  return text.replace(BEFORE_TYPE_AND_NAME, (all, lead, word) =>
    KEYWORD.test(word) ? all : lead + 'const'.padEnd(word.length),
  );
}

function grammar(hasOverloads: boolean): Grammar {
  const callable = (declarator: Node | null): Found | undefined => {
    const { name, qualifier, call } = declared(declarator);
    if (name?.type === 'operator_cast')
      return { kind: 'method', name, label: name.text.split(/\s*\(/)[0], qualifier, parameters: [] };
    const parameters = childrenOf(field(call, 'parameters'))
      .map(parameterType)
      .filter((type) => type !== 'void');
    return call
      ? {
          kind:
            qualifier.length === 0
              ? 'function'
              : qualifier.at(-1)?.replace(/<.*/s, '') === name?.text
                ? 'constructor'
                : 'method',
          name,
          qualifier,
          parameters: hasOverloads ? parameters : undefined,
        }
      : undefined;
  };
  const declarators = (kind: Found['kind']) => (node: Node) =>
    sharing(node.childrenForFieldName('declarator'), (part) => {
      const announced = kind === 'type' ? undefined : callable(part);
      const isExtern = childrenOf(node, 'storage_class_specifier').some(({ text }) => text === 'extern');
      const body = field(part, 'value') ?? field(field(node, 'type'), 'body');
      return announced ? { ...announced, isPrototype: true } : { kind, ...declared(part), body, isPrototype: isExtern };
    });
  const record = (kind: Found['kind']) => (node: Node) => {
    const bases = childrenOf(childrenOf(node, 'base_class_clause')[0]).filter(
      ({ type }) => type !== 'access_specifier',
    );
    return field(node, 'body') ? { kind, ...declared(field(node, 'name')), bases: bases.map(typeName) } : undefined;
  };
  return {
    prepare(text) {
      const plain = withoutDecoratingMacros(text);
      return withoutCommentsInMacros(hasOverloads ? plain : withoutQualifyingMacros(plain));
    },
    rules: {
      function_definition: (node) => callable(field(node, 'declarator')),
      declaration: declarators('variable'),
      field_declaration: declarators('field'),
      type_definition: declarators('type'),
      struct_specifier: record('struct'),
      union_specifier: record('struct'),
      enum_specifier: record('enum'),
      class_specifier: record('class'),
      enumerator: 'field',
      namespace_definition: 'namespace',
      alias_declaration: 'type',
      concept_definition: 'type',
      preproc_def: 'macro',
      preproc_function_def: 'macro',
    },
    wraps: among('template_declaration', 'friend_declaration', 'linkage_specification'),
    scopes: ['compound_statement', 'for_statement'],
    attributes: ['attribute_declaration'],
    strings: ['string_literal', 'raw_string_literal', 'system_lib_string'],
  };
}

export const c = grammar(false);
export const cpp = grammar(true);
