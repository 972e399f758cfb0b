/** An answer starts from the files that it should cover. Whatever no engine has judged by its end is a gap. */
import type { Gap } from '../base/gaps.ts';
import { extensionOf } from '../base/paths.ts';
import { SCRIPT_EXTENSIONS, SOURCE_EXTENSIONS } from '../languages/file-types.ts';
import { extensionsOf, LANGUAGES } from '../languages/registry.ts';
import type { ContentPattern } from '../search/text/pattern.ts';
import type { CodeCall } from './call.ts';
import { sourceFiles } from './candidates.ts';
import type { InactiveCode } from './inactive.ts';

/** Those of code, whether or not Freshet supports its language. */
export const CODE_EXTENSIONS = [
  ...new Set([...SOURCE_EXTENSIONS, ...LANGUAGES.flatMap(({ neighbours = [] }) => neighbours)]),
];

/** Why a file was not judged. */
export type Cause = Omit<Gap, 'places'>;

const NO_KNOWN_CAUSE: Cause = { code: 'unchecked', message: (files) => `Nothing has looked at ${files}.` };

export class Coverage {
  /** The parts of judged files that the build leaves out. */
  readonly inactive = new Map<string, InactiveCode>();
  /** The judged files whose compiler looks only at their syntax. */
  readonly untyped = new Set<string>();
  /** The files of no project that were judged all the same, with the cause that would have kept them out. */
  readonly outsiders = new Map<string, Cause>();
  private readonly judged = new Set<string>();
  private readonly causes = new Map<string, Cause>();

  constructor(
    readonly expected: string[],
    /** Those that are judged even if they are in no project, since only what an edit changes in their errors will count. */
    readonly compared = new Set<string>(),
    /** That of the look before an edit. */
    readonly earlier?: Coverage,
  ) {}

  judge(path: string): void {
    this.judged.add(path);
  }

  /** The first cause stands, and holds even if a part of the file was judged. */
  miss(path: string, cause: Cause): void {
    if (!this.causes.has(path)) this.causes.set(path, cause);
  }

  /** Whether a compiler has looked at it, if only in part. */
  hasAnswerFor(path: string): boolean {
    return this.judged.has(path);
  }

  /** Undefined for a file that was judged. */
  causeOf(path: string): Cause | undefined {
    return this.causes.get(path) ?? (this.judged.has(path) ? undefined : NO_KNOWN_CAUSE);
  }

  /** Puts the difference among the call's gaps. */
  report({ gaps, display }: CodeCall, matters = (_path: string, _cause: Cause): boolean => true): void {
    for (const path of this.expected) {
      const cause = this.causeOf(path);
      if (cause && matters(path, cause)) gaps.add({ ...cause, places: [display(path)] });
    }
  }
}

/** `what` is the work that was not done, as in "Errors were not looked for". */
export function unsupported(path: string, what: string): Cause {
  return {
    code: 'unsupported-language',
    message: (files) => `${what} in ${files}: the language of .${extensionOf(path)} files is not supported.`,
  };
}

export interface UnsupportedSearch {
  path?: string;
  /** Only files with a line that matches count. */
  pattern?: ContentPattern;
  /** Extensions that are supported for this work, though Freshet has no syntax for them. */
  served?: string[];
  /** Nearly every project has a few shell or SQL scripts, so they count only where the answer would be empty. */
  countsScripts: boolean;
}

/** Names the source files in scope that are in a language with no support. */
export async function reportUnsupported(code: CodeCall, what: string, options: UnsupportedSearch): Promise<void> {
  const { path, pattern, served = [], countsScripts } = options;
  const included = code.servers.definitions.flatMap(({ otherSources = [] }) => otherSources);
  const known = [...extensionsOf(), ...included, ...served, ...(countsScripts ? [] : SCRIPT_EXTENSIONS)];
  const others = CODE_EXTENSIONS.filter((extension) => !known.includes(extension));
  for (const file of await sourceFiles(await code.search(path), others, pattern))
    code.gaps.add({ ...unsupported(file, what), places: [code.display(file)] });
}
