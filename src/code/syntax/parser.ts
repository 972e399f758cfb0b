/** Tree-sitter, on a worker. The grammars lie beside the bundle, and each is loaded on first need. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type Node, Parser, Language as Tables } from 'web-tree-sitter';
import type { Language } from '../languages.ts';
import type { Grammar } from './grammar.ts';
import { c, cpp } from './grammars/c.ts';
import { csharp } from './grammars/csharp.ts';
import { go } from './grammars/go.ts';
import { java } from './grammars/java.ts';
import { php } from './grammars/php.ts';
import { python } from './grammars/python.ts';
import { rust } from './grammars/rust.ts';
import { typescript } from './grammars/typescript.ts';

const GRAMMARS: Record<Language['id'], Grammar> = {
  typescript,
  tsx: typescript,
  javascript: typescript,
  csharp,
  python,
  go,
  rust,
  java,
  c,
  cpp,
  php,
};

const parsers = new Map<string, Parser>();
let runtime: Promise<void> | undefined;

function wasm(name: string): Buffer {
  return readFileSync(join(dirname(createRequire(import.meta.url).resolve('#worker')), 'grammars', `${name}.wasm`));
}

export async function withTree<T>(
  id: Language['id'],
  text: string,
  use: (root: Node, grammar: Grammar) => T,
): Promise<T> {
  runtime ??= Parser.init({ wasmBinary: wasm('runtime') });
  await runtime;
  const parser = parsers.get(id) ?? new Parser().setLanguage(await Tables.load(wasm(id)));
  parsers.set(id, parser);
  const tree = parser.parse(GRAMMARS[id].prepare?.(text) ?? text);
  if (!tree) throw new Error('The parser gave no tree.');
  try {
    return use(tree.rootNode, GRAMMARS[id]);
  } finally {
    tree.delete();
  }
}
