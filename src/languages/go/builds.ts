/** Asks the compiler itself, as for a file behind a tag of the project's own: gopls knows only one set of tags. */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import type { SourceText } from '../common/source.ts';
import { sourcesBeside } from './beside.ts';
import { errorsIn, type Go, listPackages, type Package } from './command.ts';
import { asBeforeVersion, tagsOf, versionAfter } from './constraints.ts';

/** Compiles the package, and links and runs nothing. */
async function compile(go: Go, folder: string, flags: string[], drafts: SourceText[]): Promise<Package[]> {
  const scratch = await mkdtemp(join(tmpdir(), 'freshet-go-'));
  try {
    // An empty draft stands for a file that is gone, and so does an empty name here.
    const copies = drafts.map(({ text }, at) => text && join(scratch, `${at}.go`));
    await Promise.all(drafts.map(({ text }, at) => text && writeFile(copies[at], text)));
    const overlay = join(scratch, 'overlay.json');
    const Replace = Object.fromEntries(drafts.map(({ path }, at) => [path, copies[at]]));
    await writeFile(overlay, JSON.stringify({ Replace }));
    const args = ['-export', '-gcflags=-e', ...flags, `-overlay=${overlay}`, '.'];
    return (await listPackages(go, folder, args)) ?? [];
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export class Builds {
  /** By folder and flags, for these drafts. */
  private readonly builds = new Map<string, Promise<Package[]>>();
  private drafts: SourceText[] = [];

  constructor(private readonly go: Go) {}

  sourcesChanged(): void {
    this.builds.clear();
  }

  /** Undefined if its tags do not get it compiled. */
  async errorsOf(file: SourceText, drafts: SourceText[]): Promise<Diagnostic[] | undefined> {
    const [folder, tags] = [dirname(file.path), tagsOf(file)];
    const flags = [`-tags=${tags}`, `-test=${file.path.endsWith('_test.go')}`];
    if (drafts.length !== this.drafts.length || drafts.some((one, at) => one !== this.drafts[at])) this.builds.clear();
    this.drafts = drafts;
    const minor = versionAfter(file);
    const older = minor ? (await sourcesBeside(file.path, drafts)).map((one) => asBeforeVersion(one, minor)) : [];
    const overlay = [...drafts, ...older];
    const key = `${flags} ${minor} ${folder}`;
    const build = this.builds.get(key) ?? compile(this.go, folder, flags, overlay);
    this.builds.set(key, build);
    const holder = (await build).find(({ GoFiles = [], CgoFiles = [] }) =>
      [...GoFiles, ...CgoFiles].includes(basename(file.path)),
    );
    if (!holder || holder.DepsErrors) return undefined;
    const errors = errorsIn(holder.Error?.Err ?? '', folder);
    if (holder.Error && errors.length === 0) return undefined;
    // The compiler calls a draft by the name of its copy.
    const names = [basename(file.path), `${overlay.findLastIndex(({ path }) => path === file.path)}.go`];
    return errors
      .filter(({ path }) => names.includes(basename(path)))
      .map(({ line, column, message }) => {
        const start = { line: line - 1, character: column - 1 };
        return {
          range: { start, end: start },
          severity: 1,
          message: tags.length > 0 ? `With -tags=${tags}: ${message}` : message,
        };
      });
  }
}
