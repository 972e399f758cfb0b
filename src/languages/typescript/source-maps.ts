/** To place a declaration, the TypeScript server opens its source map, and then the sources that the map names. */

import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isRecord } from '../../base/json.ts';
import { Kind } from '../../tree/table.ts';
import type { Entry } from '../common/disk-view.ts';
import type { Walk } from '../common/walk.ts';

/** Sets these names apart from imports. No path holds it. */
const MARK = '\0';

export function sourcesIn(text: string): string[] {
  try {
    const map: unknown = JSON.parse(text);
    if (!isRecord(map) || !Array.isArray(map.sources)) return [];
    return map.sources.map(String).map((path) => (isAbsolute(path) ? path : join(`${map.sourceRoot ?? ''}`, path)));
  } catch {
    return [];
  }
}

/** The map that a source names, or the sources that a map names. */
export function mapNamesIn(text: string): string[] {
  const named = Array.from(text.matchAll(/\/\/[#@] sourceMappingURL=(.*)/g), ([, url]) => url.trim()).flatMap((url) =>
    url.startsWith('data:') ? sourcesIn(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString()) : url,
  );
  return [...named, ...(/^\s*\{/.test(text) ? sourcesIn(text) : [])]
    .filter((name) => !name.includes(MARK))
    .map((name) => MARK + name.replaceAll('\\', '/'));
}

export function isMapName(name: string): boolean {
  return name.startsWith(MARK);
}

/** Refuses a device or a pipe among the maps of a file and their sources. No message quotes the others. */
export async function checkSourceMaps(walk: Walk, file: Entry): Promise<void> {
  const { disk, namesOf } = walk.host;
  const namedBy = async (entry: Entry): Promise<string[]> =>
    (await namesOf(entry)).filter(isMapName).map((name) => name.slice(MARK.length));
  const opened = async ({ path, real }: Entry, names: string[]): Promise<Entry[]> => {
    const paths = new Set(names.flatMap((name) => [path, real].map((from) => resolve(dirname(from), name))));
    const found: Entry[] = [];
    for (const one of paths) {
      const entry = await disk.at(one);
      if (entry?.kind === Kind.special) walk.read(entry);
      if (entry?.kind === Kind.file) found.push(entry);
    }
    return found;
  };
  for (const map of await opened(file, [`${file.name}.map`, ...(await namedBy(file))]))
    await opened(map, await namedBy(map));
}
