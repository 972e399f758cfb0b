/** The only list of languages. The build, setup, doctor and help derive from it. */
import { extensionOf } from '../base/paths.ts';
import { c, cpp } from './c/index.ts';
import { headOf, interpreterOf } from './common/shebang.ts';
import { csharp } from './csharp/index.ts';
import { go } from './go/index.ts';
import { java } from './java/index.ts';
import type { Language } from './language.ts';
import { php } from './php/index.ts';
import { python } from './python/index.ts';
import { rust } from './rust/index.ts';
import { javascript, tsx, typescript } from './typescript/index.ts';

export const LANGUAGES: Language[] = [typescript, tsx, javascript, csharp, python, go, rust, java, c, cpp, php];

export const BUILT_IN_SERVERS = [...new Set(LANGUAGES.flatMap(({ server }) => server ?? []))];
export const MANIFESTS = [...new Set(LANGUAGES.flatMap(({ manifest }) => manifest ?? []))];

const BY_EXTENSION = new Map(LANGUAGES.flatMap((one) => one.extensions.map((extension) => [extension, one])));
const SHARING = LANGUAGES.filter(({ shares }) => shares);

/**
 * With its text, a file whose extension several languages use is told apart. One with no extension goes by its
 * shebang, which is read from the disk unless the text is given.
 */
export function languageOf(path: string, text?: string): Language | undefined {
  const extension = extensionOf(path);
  if (extension === '') {
    const interpreter = interpreterOf(text ?? headOf(path));
    return interpreter ? LANGUAGES.find(({ interpreters }) => interpreters?.includes(interpreter)) : undefined;
  }
  return (
    SHARING.find(({ shares }) => shares?.extension === extension && shares.text.test(text ?? '')) ??
    BY_EXTENSION.get(extension)
  );
}

/** Its extension or, for a script, the one that its language usually has. */
export function sourceExtensionOf(path: string, text?: string): string {
  return extensionOf(path) || (languageOf(path, text)?.extensions[0] ?? '');
}

/** By its id or an alias. */
export function languageNamed(name: string): Language | undefined {
  return LANGUAGES.find(({ id, aliases }) => id === name || aliases?.includes(name));
}

export function extensionsOf(family?: string): string[] {
  return LANGUAGES.filter((one) => family === undefined || one.family === family).flatMap((one) => one.extensions);
}
