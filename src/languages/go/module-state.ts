/** What keeps a module from building, whatever its sources say: a broken `go.mod`, or dependencies that are not there. */
import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { withSlashes } from '../../base/paths.ts';
import { readSmallText } from '../../tree/disk.ts';
import { NotJudged } from '../common/failure.ts';
import type { ProjectError } from '../common/server.ts';
import { errorsIn, type Go, listPackages } from './command.ts';

/** The files that cannot be compiled for want of a dependency. */
type Blocked = Set<string> | 'all';

export class ModuleState {
  readonly folder: string;
  /** What the go command has against its `go.mod` or `go.work`. */
  errors: ProjectError[] = [];
  private required: { name: string; version: string }[] = [];
  private blocked: Promise<Blocked> | undefined;
  private hasChanged = false;

  constructor(
    private readonly go: Go,
    private readonly root: string,
    readonly path: string,
  ) {
    this.folder = dirname(path);
  }

  async load(): Promise<void> {
    const text = await readSmallText(this.path);
    this.required = [...text.matchAll(/^\s*(?:require\s+)?"?([^\s"]+)"?[ \t]+(v\S+)\s*(?:\/\/.*)?$/gm)].map(
      ([, name, version]) => ({ name, version }),
    );
    const { ok, error } = await this.go(this.folder, ['list', '-m']);
    if (ok) return;
    const placed = errorsIn(error, this.folder);
    const message = error.replace(/^go: (downloading .*)?/gm, '').replace(/\s+/g, ' ');
    this.errors = placed.length > 0 ? placed : [{ path: this.path, line: 1, column: 1, message: message.trim() }];
  }

  /** It quotes nothing, since the file may be hidden. */
  get obstacle(): string | undefined {
    const [first] = this.errors;
    return first && `The go command rejects ${this.shown(first.path)}:${first.line}; diagnostics says why.`;
  }

  sourcesChanged(): void {
    this.hasChanged = true;
  }

  /** The folders that a download would make. */
  absentFrom(cache: string): string[] {
    return this.required
      .map(({ name, version }) =>
        join(
          cache,
          `${name}@${version}`.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`),
        ),
      )
      .filter((folder) => !existsSync(folder));
  }

  /** Refuses a file whose errors would only be those of a missing dependency. */
  async checkDependencies(path: string, hasBrokenImport: boolean): Promise<void> {
    if (this.required.length === 0) return;
    const known = await this.blocked;
    if (this.hasChanged && (hasBrokenImport || known === 'all' || known?.size)) this.blocked = undefined;
    if (!this.blocked) this.hasChanged = false;
    this.blocked ??= this.findBlocked();
    const blocked = await this.blocked;
    if (blocked !== 'all' && !blocked.has(path)) return;
    const where = this.folder === this.root ? '' : ` in ${this.shown(this.folder)}`;
    throw new NotJudged(
      `Modules that ${this.shown(this.path)} requires are not downloaded, or not in go.sum. Run${where}: go mod tidy`,
      'project-error',
    );
  }

  private async findBlocked(): Promise<Blocked> {
    const packages = await listPackages(this.go, this.folder, ['-deps', '-test', './...']);
    if (!packages) return 'all';
    const isRequired = (path: string): boolean => this.required.some(({ name }) => `${path}/`.startsWith(`${name}/`));
    // If the module is there and lacks the package, the import is at fault.
    const candidates = packages.filter(({ Dir, ImportPath }) => !Dir && isRequired(ImportPath));
    const missing = new Set<string>();
    const absent = candidates.length > 0 ? await this.absentModules() : [];
    for (const { ImportPath } of candidates)
      if (absent.some((name) => `${ImportPath}/`.startsWith(`${name}/`))) missing.add(ImportPath);
    const builds = packages.filter(({ DepOnly }) => !DepOnly);
    const filesOf = (isBlocked: boolean): string[] =>
      builds
        .filter(({ Deps = [] }) => Deps.some((one) => missing.has(one)) === isBlocked)
        .flatMap(({ Dir = '', GoFiles = [], CgoFiles = [] }) => [...GoFiles, ...CgoFiles].map((one) => join(Dir, one)));
    // A package builds without what only its tests need.
    const sound = new Set(filesOf(false));
    return new Set(filesOf(true).filter((path) => !sound.has(path)));
  }

  private async absentModules(): Promise<string[]> {
    const names = this.required.map(({ name }) => name);
    const format = '{{if and .Dir (or .Sum .Replace .Main)}}{{.Path}}{{end}}';
    const { out } = await this.go(this.folder, ['list', '-m', '-e', '-f', format, '--', ...names], { GOPROXY: 'off' });
    const present = new Set(out.split(/\r?\n/));
    return names.filter((name) => !present.has(name));
  }

  private shown(path: string): string {
    return withSlashes(relative(this.root, path));
  }
}
