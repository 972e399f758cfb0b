import {
  CORE_SCHEMA,
  constructFromEvents,
  EVENT_ID,
  type Event,
  getScalarValue,
  legacyMapTag,
  mergeTag,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from 'js-yaml';
import { type KeyPath, type Parsed, ParseFailure } from '../../base/json.ts';

/** An unquoted `{{name}}` is a map with a map for a key. This kind of map takes that, so only its own item fails. */
const SCHEMA = CORE_SCHEMA.withTags(mergeTag, legacyMapTag);
const MAX_ALIASED_CHARACTERS = 16 * 2 ** 20;
/** Below these keys, values are JSON and keep their types. */
const TYPED = new Set<unknown>(['schema', 'body']);

/** Visits each value with its path, which is only valid during the visit, and the offset of its key or itself. */
function walk(events: Event[], text: string, visit: (event: Event, path: KeyPath, offset: number) => void): void {
  const path: PropertyKey[] = [];
  let at = 1;
  const startOf = (event: Event): number =>
    'start' in event
      ? event.start
      : 'valueStart' in event
        ? event.valueStart
        : 'anchorStart' in event
          ? event.anchorStart
          : 0;
  const node = (offset: number | undefined): void => {
    const event = events[at++];
    if (offset !== undefined) visit(event, path, offset);
    if (event.type !== EVENT_ID.MAPPING && event.type !== EVENT_ID.SEQUENCE) return;
    for (let index = 0; events[at].type !== EVENT_ID.POP; index++) {
      const first = events[at];
      const isPair = event.type === EVENT_ID.MAPPING;
      if (isPair) node(undefined);
      path.push(isPair && first.type === EVENT_ID.SCALAR ? getScalarValue(text, first) : index);
      node(offset === undefined ? undefined : startOf(first));
      path.pop();
    }
    at++;
  };
  if (events.length > 2) node(0);
}

/** `1.0`, `007` and `True` must reach a command as they were written; the schema reads numbers from text again. */
function keepSpelling(event: Event, path: KeyPath, text: string): void {
  if (event.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN || event.valueStart < 0) return;
  const source = getScalarValue(text, event);
  const { value } = SCHEMA.resolveImplicitScalarTag(source);
  const isRespelt = value === null ? typeof path.at(-1) === 'number' : String(value) !== source;
  if (isRespelt && !path.some((key) => TYPED.has(key))) event.style = SCALAR_STYLE.SINGLE_QUOTED;
}

/** Aliases can make a value of any size, or one with no end. */
function checkAliases(value: unknown): void {
  let room = MAX_ALIASED_CHARACTERS;
  const measure = (part: unknown, depth: number): void => {
    room -= typeof part === 'string' ? part.length + 16 : 16;
    if (room < 0 || depth > 200) throw new ParseFailure('Not usable YAML: its aliases expand to more than 16 MB', 0);
    if (typeof part === 'object' && part !== null) for (const child of Object.values(part)) measure(child, depth + 1);
  };
  measure(value, 0);
}

export function parseYaml(text: string): Parsed {
  try {
    const events = parseEvents(text, {});
    walk(events, text, (event, path) => keepSpelling(event, path, text));
    const [value, ...more] = constructFromEvents(events, { source: text, schema: SCHEMA });
    if (more.some((other) => other !== null)) throw new ParseFailure('A config is one YAML document; remove ---', 0);
    if (events.some(({ type }) => type === EVENT_ID.ALIAS)) checkAliases(value);

    let offsets: Map<string, number> | undefined;
    const offsetOf = (path: KeyPath): number => {
      if (!offsets) {
        offsets = new Map();
        walk(parseEvents(text, {}), text, (_event, keys, offset) => offsets?.set(keys.join('\0'), offset));
      }
      return offsets.get(path.join('\0')) ?? (path.length > 0 ? offsetOf(path.slice(0, -1)) : 0);
    };
    return { value, offsetOf };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new ParseFailure(`Not valid YAML: ${error.reason}`, error.mark?.position ?? 0);
  }
}
