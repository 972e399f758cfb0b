/** Which files an import leads to, and which files import a file. */
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { foldersUpFrom, isWithin } from '../base/paths.ts';
import type { Import } from '../languages/common/imports.ts';
import {
  type ModuleHost,
  type ParsedFile,
  type Resolved,
  type Resolver,
  remembered,
} from '../languages/common/modules.ts';
import { extensionsOf, languageOf } from '../languages/registry.ts';
import { realOrSame } from '../policy/roots.ts';
import { nameFilter, WHOLE } from '../search/filters/name.ts';
import { contentPattern } from '../search/text/pattern.ts';
import type { CodeCall } from './call.ts';
import { filesWith, mapFiles, mapParsed, sourceFiles } from './candidates.ts';
import type { SourceFile } from './source-file.ts';

/** Where files that an edit has moved in memory lie on disk, and what it has at a path. */
export interface Overlay {
  kindAt(path: string): 'file' | 'folder' | 'other' | undefined;
  diskPathOf(path: string): string | undefined;
}

/** One of a file's imports, and where it leads. */
export interface Link {
  file: SourceFile;
  statement: Import;
  files: string[];
}

/** Each file's pattern is an alternative of one search, and so many fit into one. */
const PATTERNS_AT_ONCE = 40;

export async function parsedOf(file: SourceFile): Promise<ParsedFile> {
  return { path: file.path, text: file.text, syntax: await file.syntax() };
}

function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function hostFor(code: CodeCall, overlay: Overlay | undefined): ModuleHost {
  const kindAt = remembered((path) => {
    const drafted = overlay && orNothing(() => overlay.kindAt(path));
    if (overlay && drafted !== 'other') return drafted;
    const found = orNothing(() => statSync(overlay?.diskPathOf(path) ?? path, { throwIfNoEntry: false }));
    return found?.isFile() ? 'file' : found?.isDirectory() ? 'folder' : undefined;
  });
  // A name in a file may lead anywhere, and only what is in the roots may be read.
  const realIfReadable = remembered((path) => code.readable(path).then(({ path: real }) => real, refusedOnly));
  const read = async (path: string): Promise<SourceFile | undefined> => {
    const real = kindAt(path) === 'file' ? await realIfReadable(path) : undefined;
    return real === undefined ? undefined : code.sources.read(real).catch(refusedOnly);
  };
  const readCode = async <T>(path: string, use: (file: SourceFile) => Promise<T>): Promise<T | undefined> => {
    const file = await read(path);
    return file?.language && use(file).catch(refusedOnly);
  };
  const roots = remembered(async () => (await code.search()).views.map(({ basePath }) => basePath));
  return {
    kindAt,
    realPath: realOrSame,
    text: async (path) => (await read(path))?.text,
    parsed: (path) => readCode(path, parsedOf),
    names: (path) => readCode(path, (file) => file.names()),
    filesNamed: remembered(async (name) =>
      (await filesWith(await code.search(), nameFilter(name, WHOLE))).filter((path) => basename(path) === name),
    ),
    filesIn: remembered((folder) => {
      const onDisk = orNothing(() => readdirSync(overlay?.diskPathOf(folder) ?? folder)) ?? [];
      const drafted = (code.drafted?.() ?? []).map(({ path }) => path).filter((path) => dirname(path) === folder);
      const all = new Set([...onDisk.map((name) => join(folder, name)), ...drafted]);
      return [...all].filter((path) => kindAt(path) === 'file').sort();
    }),
    async foldersAbove(path) {
      const within = await roots('');
      return foldersUpFrom(dirname(path)).filter((folder) => within.some((root) => isWithin(root, folder)));
    },
  };
}

function refusedOnly(error: unknown): undefined {
  if (error instanceof UserError) return undefined;
  throw error;
}

/** It remembers which files there are. After one is created, moved or deleted, make another. */
export class ModuleGraph {
  readonly host: ModuleHost;
  private readonly resolvers = new Map<string, Resolver | undefined>();

  /** For `draft.code`, the draft is the overlay. */
  constructor(
    private readonly code: CodeCall,
    overlay?: Overlay,
  ) {
    this.host = hostFor(code, overlay);
  }

  /** Undefined if the imports of this file's language do not lead to files. */
  resolverFor(path: string): Resolver | undefined {
    const language = languageOf(path);
    if (language && !this.resolvers.has(language.family))
      this.resolvers.set(language.family, language.modules?.resolver?.(this.host));
    return language && this.resolvers.get(language.family);
  }

  async resolve(importer: string, statement: Import): Promise<Resolved | undefined> {
    return this.resolverFor(importer)?.resolve(importer, statement);
  }

  /** With the modules among its names, as in `from package import module`. Empty for a library. */
  async filesOf(importer: string, statement: Import): Promise<string[]> {
    const files = (await this.resolve(importer, statement))?.files ?? [];
    const submodules = statement.names.flatMap(
      ({ kind, name }) =>
        (kind === 'named' && files[0] && this.resolverFor(importer)?.submodule?.(files[0], name)) || [],
    );
    return [...files, ...submodules].filter((path) => this.host.kindAt(path) === 'file');
  }

  /** The files that may import one of these, judged by their text. `like` is a file of the importers' language. */
  async likelyImporters(paths: string[], like = paths[0]): Promise<string[]> {
    const resolver = this.resolverFor(like);
    if (!resolver) return [];
    const patterns = [...new Set(await Promise.all(paths.map((path) => resolver.importerPattern(path))))];
    const found: string[][] = [];
    while (patterns.length > 0) {
      const pattern = contentPattern(patterns.splice(0, PATTERNS_AT_ONCE).join('|'), {
        regex: true,
        case: 'sensitive',
      });
      found.push(await sourceFiles(await this.code.search(), extensionsOf(languageOf(like)?.family), pattern));
    }
    return [...new Set(found.flat())];
  }

  /** The imports that lead to one of these files, which are of one language. Only files that match `needed` are parsed. */
  async importersOf(paths: string[], like = paths[0], needed?: RegExp): Promise<Link[]> {
    const wanted = new Set(paths);
    const likely = await this.likelyImporters(paths, like);
    const fitting = needed
      ? await mapFiles(this.code, likely, ({ path, text }) => (needed.test(text) ? [path] : []))
      : likely;
    return mapParsed(this.code, fitting, async (file, { imports }) => {
      const links: Link[] = [];
      for (const statement of imports) links.push({ file, statement, files: await this.filesOf(file.path, statement) });
      return links.filter(({ files }) => files.some((path) => wanted.has(path)));
    });
  }
}
