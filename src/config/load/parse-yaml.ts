// Version 5 refuses a closing bracket that is level with its key, which real configs have.
import * as yaml from 'js-yaml';
import { isRecord, type KeyPath, type Parsed, ParseFailure } from '../../base/json.ts';

const MAX_CHARACTERS = 16 * 2 ** 20;
const MAX_DEPTH = 200;
/** Below these keys, values are JSON and keep their types. */
const TYPED = new Set<unknown>(['schema', 'body']);

/** A number, boolean or null, with the way that it was written. */
class RawScalar {
  readonly [Symbol.toStringTag] = 'RawScalar';

  constructor(
    readonly source: string,
    readonly value: unknown,
  ) {}

  toString(): string {
    return this.source;
  }
}

const { types } = yaml as unknown as { types: Record<string, yaml.Type> };
const spelling = (name: string): yaml.Type =>
  new yaml.Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: types[name].resolve,
    construct: (source) => new RawScalar(source, types[name].construct(source)),
  });
const SCHEMA = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [...['null', 'bool', 'int', 'float'].map(spelling), types.merge],
});

/**
 * Copies what aliases share, which could be of any size or have no end. `1.0`, `007` and `True` stay text, since they
 * must reach a command as they were written; the schema reads numbers from text again.
 */
function plainValue(loaded: unknown): unknown {
  let room = MAX_CHARACTERS;
  const plain = (part: unknown, depth: number, isTyped: boolean, isItem: boolean): unknown => {
    room -= typeof part === 'string' ? part.length + 16 : 16;
    if (room < 0 || depth > MAX_DEPTH) throw new ParseFailure('Not usable YAML: its aliases expand too far', 0);
    if (part instanceof RawScalar) {
      const losesSpelling = part.value === null ? isItem : String(part.value) !== part.source;
      return losesSpelling && !isTyped ? part.source : part.value;
    }
    if (Array.isArray(part)) return part.map((item) => plain(item, depth + 1, isTyped, true));
    if (!isRecord(part)) return part;
    return Object.fromEntries(
      Object.entries(part).map(([key, child]) => [key, plain(child, depth + 1, isTyped || TYPED.has(key), false)]),
    );
  };
  return plain(loaded, 0, false, false);
}

interface Node {
  start: number;
  value?: unknown;
  children: Node[];
}

/** Parses again, this time noting where each node is. Only a config with problems needs that. */
function locator(text: string): Parsed['offsetOf'] {
  const open: Node[] = [{ start: 0, children: [] }];
  const childrenOf = new Map<unknown, Node[]>();
  const listener = (event: yaml.EventType, { position, result }: yaml.State): void => {
    if (event === 'open') {
      open.push({ start: position, children: [] });
      return;
    }
    const node = Object.assign(open.pop() as Node, { value: result });
    open[open.length - 1].children.push(node);
    if (typeof result === 'object' && !childrenOf.has(result)) childrenOf.set(result, node.children);
  };
  const top = yaml.load(text, { schema: SCHEMA, listener });
  const blank = /(?:\s|#.*)*/y;
  return (path) => {
    let value = top;
    blank.lastIndex = 0;
    for (const key of path) {
      const children = childrenOf.get(value) ?? [];
      const isKey = (node: Node, at: number): boolean =>
        at % 2 === 0 && (node.value instanceof RawScalar ? node.value.source : node.value) === key;
      const child = Array.isArray(value) ? children[key as number] : children.find(isKey);
      if (!child) break;
      blank.lastIndex = child.start;
      value = Reflect.get(value as object, key);
    }
    blank.test(text);
    return blank.lastIndex;
  };
}

export function parseYaml(text: string): Parsed {
  let locate: Parsed['offsetOf'] | undefined;
  const offsetOf = (path: KeyPath): number => {
    locate ??= locator(text);
    return locate(path);
  };
  try {
    return { value: plainValue(yaml.load(text, { schema: SCHEMA })), offsetOf };
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    throw new ParseFailure(`Not valid YAML: ${error.reason}`, error.mark?.position ?? 0);
  }
}
