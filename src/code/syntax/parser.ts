/** Tree-sitter, on a worker. The grammars lie beside the bundle, and each is loaded on first need. */

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type Node, Parser, Language as Tables } from 'web-tree-sitter';
import type { Grammar } from '../../languages/common/grammar.ts';
import type { Language } from '../../languages/language.ts';
import { languageNamed } from '../../languages/registry.ts';

const parsers = new Map<string, Parser>();
let runtime: Promise<void> | undefined;

function wasm(name: string): Buffer {
  return readFileSync(join(dirname(createRequire(import.meta.url).resolve('#worker')), 'grammars', `${name}.wasm`));
}

export async function withTree<T>(id: string, text: string, use: (root: Node, grammar: Grammar) => T): Promise<T> {
  const grammar = await (languageNamed(id) as Language).syntax.grammar();
  runtime ??= Parser.init({ wasmBinary: wasm('runtime') });
  await runtime;
  const parser = parsers.get(id) ?? new Parser().setLanguage(await Tables.load(wasm(id)));
  parsers.set(id, parser);
  const tree = parser.parse(grammar.prepare?.(text) ?? text);
  if (!tree) throw new Error('The parser gave no tree.');
  try {
    return use(tree.rootNode, grammar);
  } finally {
    tree.delete();
  }
}
