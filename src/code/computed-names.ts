/** Code that may put a symbol's name together, so that no search for the name finds it. */
import type { Gap } from '../base/gaps.ts';
import { contentPattern } from '../search/text/pattern.ts';
import type { CodeCall } from './call.ts';
import { mapFiles, sourceFiles } from './candidates.ts';
import { declaredAt } from './lineage.ts';
import { gapPlacesOf, kinOf } from './mentions.ts';
import type { Site } from './servers/loaded-server.ts';

export function computedNameGap(code: CodeCall, name: string, sites: Site[]): Gap {
  return {
    code: 'unresolved',
    places: gapPlacesOf(code, sites),
    message: (places) => `A name that is put together may be "${name}": ${places}.`,
  };
}

export async function computedUses(code: CodeCall, home: Site): Promise<Gap[]> {
  const { computedName } = home.file.language?.symbols ?? {};
  const declaration = computedName && (await declaredAt(home))?.declaration;
  const source = declaration && computedName(declaration);
  if (!source) return [];
  const pattern = contentPattern(source, { regex: true, case: 'sensitive' });
  const paths = await sourceFiles(await code.search(), kinOf(code, home.file.path).own, pattern);
  const sites = await mapFiles(code, paths, (file) =>
    [...file.text.matchAll(new RegExp(source, 'g'))].map(({ index }) => ({ file, at: index })),
  );
  return sites.length > 0 ? [computedNameGap(code, declaration.name, sites)] : [];
}
