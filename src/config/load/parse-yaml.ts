import { isMap, isNode, isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { messageOf } from '../../base/errors.ts';
import { type KeyPath, type Parsed, ParseFailure } from '../../base/json.ts';

const MAX_ALIASES = 1000;
/** Below these keys, values are JSON and keep their types. */
const TYPED = new Set<unknown>(['schema', 'body']);

export function parseYaml(text: string): Parsed {
  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) throw new ParseFailure(`Not valid YAML: ${error.message}`, error.pos[0]);

  // `1.0`, `007` and `True` must reach a command as they were written; the schema reads numbers from text again.
  visit(document, {
    Pair: (_key, pair) => (isScalar(pair.key) && TYPED.has(pair.key.value) ? visit.SKIP : undefined),
    Scalar(_key, node, ancestors) {
      const isWritten = node.value !== null || (isSeq(ancestors.at(-1)) && node.source !== '');
      if (isWritten && typeof node.value !== 'symbol' && String(node.value) !== node.source) node.value = node.source;
    },
  });

  const offsetOf = (path: KeyPath): number => {
    let node: unknown = document.contents;
    let offset = 0;
    for (const key of path) {
      const next = isMap(node)
        ? node.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key)
        : isSeq(node) && node.items[key as number];
      const start = isPair(next) ? next.key : next;
      if (!isNode(start)) break;
      offset = start.range?.[0] ?? offset;
      node = isPair(next) ? next.value : next;
    }
    return offset;
  };
  try {
    const value = document.toJS({ maxAliasCount: MAX_ALIASES });
    // An alias inside its own anchor makes a value that nothing could walk to its end.
    JSON.stringify(value);
    return { value, offsetOf };
  } catch (cause) {
    throw new ParseFailure(`Not usable YAML: ${messageOf(cause).split('\n')[0]}`, 0);
  }
}
