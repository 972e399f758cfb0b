/** TypeScript 7's server does not say which files it has read or missed. Its compiler does, so that is run beside it. */

import { dirname, resolve } from 'node:path';
import { readSmallText } from '../../tree/disk.ts';
import { outputOf } from '../common/programs.ts';
import type { Project, ProjectError } from '../common/server.ts';
import type { Lookups } from './host/protocol.ts';
import { isNative } from './projects/compilers.ts';
import type { TsProject } from './projects/layout.ts';
import { isPath, type Json } from './projects/tsconfig.ts';
import { importedNames } from './reach.ts';

/** Of errors with no place, those of a missing file, a circle and a missing library of types count. The others depend on sources. */
const CONFIG_ERROR = /^(?:(.+\.json)\((\d+),(\d+)\): |(?=error TS(?:2688|5083|6053|18000):))(?:error (\w+): )?(.*)/gm;
const LISTED = /^(?!.*\): error )((?:\/|\w:).*)$|^Found 'package.json' at '(.+)'\.$/gm;
const MISSED = /^(?:File|Directory) '(.+)' does not exist(?:\.|, skipping)|error TS\d+: File '(.+)' not found/gm;
const RESOLVED = /^=+ Resolving module '(.+)' from '(.+)'\. =+$/gm;

interface Listing {
  errors: ProjectError[];
  /** The imports that may lead to files of which no event tells. */
  imports: Set<string>;
}

/** `paths` cannot be given on a command line. */
function flagsOf(options: Json = {}): string[] {
  return Object.entries(options).flatMap(([key, value]) =>
    key === 'paths' || key === 'baseUrl' ? [] : [`--${key}`, `${value}`],
  );
}

export class NativeInputs {
  private readonly listings = new Map<TsProject, Listing>();
  private lookups: Lookups = { read: [], absent: [] };

  constructor(
    private readonly project: Project,
    private readonly translations: Map<TsProject, Json>,
  ) {}

  async errorsOf(project: TsProject): Promise<ProjectError[]> {
    return (this.listings.get(project) ?? (await this.list(project))).errors;
  }

  /** A project is listed anew once one of its files imports something new from where nothing is watched. */
  async noteChange(project: TsProject, path: string): Promise<void> {
    const known = this.listings.get(project)?.imports;
    if (!known) return;
    const imports = importedNames(await readSmallText(path)).flatMap((name) => this.unwatchedImport(name, path) ?? []);
    const fresh = imports.filter((name) => !known.has(name));
    if (fresh.length === 0) return;
    const { imports: now } = await this.list(project);
    // What only looks like an import, as in a comment, is no reason to list again.
    for (const name of [...known, ...fresh]) now.add(name);
  }

  /** Those of these projects since the last call. */
  async takeLookups(projects: Iterable<TsProject>): Promise<Lookups> {
    for (const project of projects) if (!this.listings.has(project)) await this.list(project);
    const { lookups } = this;
    this.lookups = { read: [], absent: [] };
    return lookups;
  }

  private unwatchedImport(name: string, importer: string): string | undefined {
    if (!isPath(name)) return name;
    const path = resolve(dirname(importer), name);
    return this.project.isWatched(dirname(path)) ? undefined : path;
  }

  private async list(project: TsProject): Promise<Listing> {
    const { root, program } = this.project;
    const { config, compiler } = project;
    const args = ['--project', config.path, '--listFilesOnly', '--traceResolution', '--pretty', 'false'];
    const flags = flagsOf(this.translations.get(project));
    const { out } = await outputOf(isNative(compiler) ? compiler.path : program, [...args, ...flags], root);
    const pathsBy = (pattern: RegExp): string[] =>
      [...new Set(Array.from(out.matchAll(pattern), ([, one, other]) => one ?? other))].map((path) =>
        resolve(root, path),
      );
    this.lookups = {
      read: [...this.lookups.read, ...pathsBy(LISTED)],
      absent: [...this.lookups.absent, ...pathsBy(MISSED)],
    };
    const listing = {
      errors: Array.from(out.matchAll(CONFIG_ERROR), ([, path = config.path, line = 1, column = 1, code, message]) => ({
        path: resolve(root, path),
        line: Number(line),
        column: Number(column),
        code,
        message,
      })),
      imports: new Set([...out.matchAll(RESOLVED)].flatMap(([, name, from]) => this.unwatchedImport(name, from) ?? [])),
    };
    this.listings.set(project, listing);
    return listing;
  }
}
