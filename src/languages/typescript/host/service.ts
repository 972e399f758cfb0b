/** One project, in the hands of its own compiler. */

import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import type TS from 'typescript-5.9';
import { withSlashes } from '../../../base/paths.ts';
import { memberTest } from '../projects/file-set.ts';
import type { Disk } from './disk.ts';
import type { ProjectSetup } from './protocol.ts';

export type Settings = Pick<TS.ParsedCommandLine, 'options' | 'fileNames' | 'projectReferences' | 'errors'>;

interface Library {
  ts: typeof TS;
  /** Projects with like options share their parsed files through it. */
  registry: TS.DocumentRegistry;
}

const libraries = new Map<string, Library>();

function registryOf(ts: typeof TS): TS.DocumentRegistry {
  const registry = ts.createDocumentRegistry(ts.sys.useCaseSensitiveFileNames);
  return {
    ...registry,
    releaseDocumentWithKey(...args: unknown[]) {
      try {
        Reflect.apply(registry.releaseDocumentWithKey, registry, args);
      } catch {
        // TypeScript releases the second copy of a package under the module format of the first, and may not find it.
      }
    },
  };
}

function libraryAt(path: string): Library {
  const known = libraries.get(path);
  if (known) return known;
  const ts: typeof TS = createRequire(path)(path);
  const library = { ts, registry: registryOf(ts) };
  libraries.set(path, library);
  return library;
}

export abstract class Service {
  usedAt = 0;
  private parsed: { settings: Settings; version: string } | undefined;
  private running: { service: TS.LanguageService; settings: Settings } | undefined;

  constructor(
    protected readonly disk: Disk,
    private readonly library: string,
    private readonly folder: string,
  ) {}

  get ts(): typeof TS {
    return libraryAt(this.library).ts;
  }

  get isLoaded(): boolean {
    return this.running !== undefined;
  }

  get settings(): Settings {
    const version = this.settingsVersion();
    if (this.parsed?.version !== version) this.parsed = { settings: this.readSettings(), version };
    return this.parsed.settings;
  }

  /** A language service keeps what imports led to. So once files have come or gone, a new one takes over its parsed files. */
  get language(): TS.LanguageService {
    const { settings, running } = this;
    this.usedAt = performance.now();
    if (running?.settings === settings) return running.service;
    const service = this.ts.createLanguageService(this.hostFor(settings), libraryAt(this.library).registry);
    service.getProgram();
    this.unload();
    this.running = { service, settings };
    return service;
  }

  get program(): TS.Program {
    return this.language.getProgram() as TS.Program;
  }

  /** The compiler's name for a file, if it is in the program. */
  nameOf(path: string): string | undefined {
    return this.program.getSourceFile(withSlashes(path))?.fileName;
  }

  /** The compiler takes a second copy of a package for the first, and gives the places of the first under its name too. */
  isDuplicate(name: string): boolean {
    return Object.hasOwn(this.program.getSourceFile(name) ?? {}, 'redirectInfo');
  }

  /** Whether one of its own files holds one of these words. It parses none of them. */
  mentions(words: string[]): boolean {
    return this.settings.fileNames.some((name) => this.holds(name, words));
  }

  unload(): void {
    this.running?.service.dispose();
    this.running = undefined;
  }

  protected abstract readSettings(): Settings;

  protected settingsVersion(): string {
    return `${this.disk.layoutVersion}`;
  }

  protected holds(name: string, words: string[]): boolean {
    const text = this.disk.readFile(name) ?? '';
    return words.some((word) => text.includes(word));
  }

  private hostFor({ options, fileNames, projectReferences }: Settings): TS.LanguageServiceHost {
    const { ts, disk } = this;
    const { fileExists, directoryExists, readFile } = disk;
    const host: TS.LanguageServiceHost = {
      fileExists,
      directoryExists,
      readFile,
      realpath: (name) => withSlashes(disk.realpath(name)),
      readDirectory: ts.sys.readDirectory,
      getDirectories: ts.sys.getDirectories,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      getCurrentDirectory: () => withSlashes(this.folder),
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      getCompilationSettings: () => options,
      getProjectReferences: () => projectReferences,
      getProjectVersion: () => `${disk.version}`,
      getScriptFileNames: () => fileNames,
      getScriptVersion: (name) => disk.versionOf(name),
      getScriptSnapshot(name) {
        const text = readFile(name);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
    };
    // As in an editor, a referenced project is read from its sources, so it need not be built first.
    return Object.assign(host, { useSourceOfProjectReferenceRedirect: () => true });
  }
}

export class ConfiguredService extends Service {
  private readonly includes: (path: string) => boolean;

  constructor(
    disk: Disk,
    readonly setup: ProjectSetup,
  ) {
    super(disk, setup.library, dirname(setup.config));
    this.includes = memberTest(setup.fileSet);
  }

  protected readSettings(): Settings {
    const { ts, disk, setup } = this;
    const host = { ...ts.sys, fileExists: disk.fileExists, readFile: disk.readFile };
    const name = withSlashes(setup.config);
    const json = ts.readJsonConfigFile(name, disk.readFile);
    const parsed = ts.parseJsonSourceFileConfigFileContent(json, host, dirname(name), undefined, name);
    const listed = new Set(parsed.fileNames.map((one) => resolve(one)));
    const drafted = [...disk.open.keys()].filter(
      (path) => !listed.has(path) && this.includes(path) && !ts.sys.fileExists(path),
    );
    const added = setup.buildsOn.map((path) => ({ path: withSlashes(path) }));
    const references = [...(parsed.projectReferences ?? []), ...added];
    return {
      options: parsed.options,
      fileNames: [...parsed.fileNames, ...drafted.map(withSlashes)],
      projectReferences: references.length > 0 ? references : undefined,
      errors: [...ts.getConfigFileParsingDiagnostics(parsed)],
    };
  }
}

/** Files that are in no project, under the options of one that is near. They are taken in a folder at a time. */
export class OutsiderService extends Service {
  private readonly taken = new Set<string>();

  constructor(
    disk: Disk,
    private readonly near: ConfiguredService,
    private readonly files: string[],
  ) {
    super(disk, near.setup.library, dirname(near.setup.config));
  }

  take(path: string): void {
    if (this.taken.has(path)) return;
    for (const one of [path, ...this.files]) if (dirname(one) === dirname(path)) this.taken.add(one);
  }

  protected override settingsVersion(): string {
    return `${super.settingsVersion()} ${this.taken.size}`;
  }

  protected readSettings(): Settings {
    const { options, fileNames, projectReferences } = this.near.settings;
    const declarations = fileNames.filter((name) => /\.d\.[cm]?ts$/.test(name));
    return {
      options: { ...options, allowJs: true, noEmit: true, composite: false, declaration: false, rootDir: undefined },
      fileNames: [...declarations, ...[...this.taken].filter(this.disk.fileExists).map(withSlashes)],
      projectReferences,
      errors: [],
    };
  }
}

/** For finding names in files that are in no project. It takes in only those that a question needs, and judges none. */
export class LooseService extends Service {
  private readonly taken = new Set<string>();

  constructor(
    disk: Disk,
    library: string,
    private readonly files: Set<string>,
  ) {
    super(disk, library, process.cwd());
  }

  take(path: string): void {
    this.taken.add(path);
  }

  override mentions(words: string[]): boolean {
    for (const path of this.files) if (this.holds(path, words)) this.take(path);
    return this.taken.size > 0 && super.mentions(words);
  }

  protected override settingsVersion(): string {
    return `${super.settingsVersion()} ${this.taken.size}`;
  }

  protected readSettings(): Settings {
    const json = { allowJs: true, module: 'preserve', target: 'esnext', jsx: 'preserve', types: ['*'] };
    const { options } = this.ts.convertCompilerOptionsFromJson(json, '');
    return { options, fileNames: [...this.taken].filter(this.disk.fileExists).map(withSlashes), errors: [] };
  }
}
