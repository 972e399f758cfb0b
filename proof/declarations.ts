// The declarations of a file. They are found without Freshet, so a seed picks the same ones for every build of it.
import { createRequire } from 'node:module';
import { Language as Grammar, type Node, Parser } from 'web-tree-sitter';
import type { Kind, Language } from './languages.ts';

export interface Declaration {
  name: string;
  kind: Kind;
  path: string;
  line: number;
  column: number;
  /** The offsets of its name, its start and its end. */
  at: number;
  start: number;
  end: number;
  isTopLevel: boolean;
  /** Where a new first parameter goes, and what must stand around it. */
  slot?: { at: number; before: string; after: string };
}

/** What is declared in these is local, or no symbol at all. */
const OPAQUE =
  /^(object|arrow_function|function_expression|generator_function.*|func_literal|lambda.*|compound_statement|call_expression|for_statement|constructor_declaration|accessor_list|global_statement)$/;
const RECEIVER = /^(self|cls|mcs|this)\b/;

const grammars = new Map<string, Promise<Grammar>>();

async function parserFor(grammar: string): Promise<Parser> {
  if (grammars.size === 0) await Parser.init();
  const loading = grammars.get(grammar) ?? Grammar.load(createRequire(import.meta.url).resolve(grammar));
  grammars.set(grammar, loading);
  return new Parser().setLanguage(await loading);
}

/** The node itself, and in C and C++ the declarators and qualified names that lead to its name. */
function pathToName(node: Node): Node[] {
  const next = ['name', 'declarator', 'left'].map((field) => node.childForFieldName(field)).find(Boolean);
  return next ? [node, ...pathToName(next)] : [node];
}

function slotIn(list: Node): Declaration['slot'] {
  const [first] = list.namedChildren.filter((child) => child.type !== 'comment');
  if (!first) return { at: list.startIndex + 1, before: '', after: '' };
  if (RECEIVER.test(first.text)) return { at: first.endIndex, before: ', ', after: '' };
  // C's `(void)` and Go's `(int, string)` take no named parameter.
  if (first.type === 'parameter_declaration' && pathToName(first).length === 1) return undefined;
  return { at: list.startIndex + 1, before: '', after: ', ' };
}

export async function declarationsIn(path: string, text: string, language: Language): Promise<Declaration[]> {
  const found: Declaration[] = [];
  const visit = (node: Node, owner?: string): void => {
    if (OPAQUE.test(node.type) || node.isError) return;
    const declared = language.declarations[node.type];
    const chain = declared ? pathToName(node) : [node];
    const name = chain[chain.length - 1];
    if (declared) {
      const scope = chain.map((one) => one.childForFieldName('scope')?.text).findLast(Boolean) ?? owner;
      const kind = declared === 'function' && scope ? 'method' : declared;
      const isOnlyMentioned = node.type.endsWith('_specifier') && !node.childForFieldName('body');
      const isImport = /^require\(/.test(node.childForFieldName('value')?.text ?? '');
      const isPlain = name !== node && /identifier$/.test(name.type) && name.text !== scope && !node.hasError;
      if (isPlain && !isOnlyMentioned && !isImport && !language.reserved.test(name.text)) {
        const parameters = chain.map((one) => one.childForFieldName('parameters')).find(Boolean);
        const isAccessor = node.children.some(({ type }) => type === 'get' || type === 'set');
        found.push({
          name: name.text,
          kind,
          path,
          line: name.startPosition.row + 1,
          column: name.startPosition.column + 1,
          at: name.startIndex,
          start: node.startIndex,
          end: node.endIndex,
          isTopLevel: !scope && kind !== 'method' && node.parent?.type !== 'class_body',
          slot: parameters && kind !== 'type' && !isAccessor ? slotIn(parameters) : undefined,
        });
      }
      if (declared !== 'type') return;
    }
    for (const child of node.namedChildren) visit(child, declared ? name.text : owner);
  };
  const parser = await parserFor(language.grammar(path));
  const tree = parser.parse(text);
  if (tree) visit(tree.rootNode);
  tree?.delete();
  parser.delete();
  return found;
}

/** The text of its file, with a required first parameter added. */
export function withParameter(text: string, { slot, name }: Declaration, parameter: string): string {
  if (!slot) throw new Error(`${name} takes no parameters.`);
  return text.slice(0, slot.at) + slot.before + parameter + slot.after + text.slice(slot.at);
}
