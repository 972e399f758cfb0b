import { isRecord } from '../../base/json.ts';
import { nearest } from '../../base/text.ts';
import type { ConfigNode } from './config-node.ts';

interface Shape {
  properties?: Record<string, Shape>;
  items?: Shape;
  anyOf?: Shape[];
  oneOf?: Shape[];
  const?: unknown;
  default?: unknown;
}

/** Of a shape's alternatives, the one that describes this map. */
function shapeFor(shape: Shape, value: Record<string, unknown>): Shape | undefined {
  const options = (shape.oneOf ?? shape.anyOf ?? [shape]).filter((option) => option.properties);
  const fits = ({ properties = {} }: Shape): boolean =>
    Object.entries(properties).every(
      ([key, part]) => part.const === undefined || part.const === (value[key] ?? part.default),
    );
  return options.find(fits);
}

/** Unknown keys are tolerated, but one that is nearly a known key is probably a slip. `shape` is the JSON Schema. */
export function reportNearMisses(place: ConfigNode, shape: Shape): void {
  const { value } = place;
  if (Array.isArray(value) && shape.items) for (const item of place.items()) reportNearMisses(item, shape.items);
  if (!isRecord(value)) return;
  const known = shapeFor(shape, value)?.properties ?? {};
  for (const key of Object.keys(value)) {
    if (Object.hasOwn(known, key)) {
      if (typeof value[key] === 'object') reportNearMisses(place.at(key), known[key]);
      continue;
    }
    const meant = nearest(key, Object.keys(known));
    if (meant) place.at(key).report(`The key "${key}" is not known. Did you mean "${meant}"?`, 'warning');
  }
}
