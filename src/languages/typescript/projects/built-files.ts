import { join } from 'node:path';
import { pathBelow } from '../../../base/paths.ts';

export interface BuiltPackage {
  name: string;
  folder: string;
  /** The folders that it is built into, and those that it may be built from. */
  outputs: string[];
  roots: string[];
}

const BUILT = /\.(d\.[cm]?ts|[cm]?js)$/;
/** Packages that are built in several forms put each in a folder of its own. */
const FORM_FOLDER = /^(esm?|[cm]js|commonjs|types|dts|lib)[\\/]/;

/** The sources that a built file may come from, the likeliest first. */
export function sourcesFor({ outputs, roots }: BuiltPackage, built: string): string[] {
  if (!BUILT.test(built)) return [];
  const below = outputs.flatMap((output) => pathBelow(output, built)?.replace(BUILT, '') ?? []);
  const stems = new Set([...below, ...below.map((stem) => stem.replace(FORM_FOLDER, ''))]);
  return [...stems].flatMap((stem) =>
    roots.flatMap((root) => ['ts', 'tsx', 'mts', 'cts'].map((extension) => join(root, `${stem}.${extension}`))),
  );
}
