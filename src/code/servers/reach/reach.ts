/** Tells whether a root's server could read a file that no reply may quote. The answer is kept until what it rests on changes. */

import { basename, dirname, join } from 'node:path';
import { limiter } from '../../../base/async.ts';
import { decodeText } from '../../../base/encoding.ts';
import { extensionOf, foldersUpFrom, isWithin, pathBelow } from '../../../base/paths.ts';
import { withTimeLimit } from '../../../base/time-limit.ts';
import { DiskView, type Entry, INSTALLED } from '../../../languages/common/disk-view.ts';
import { isSourceOf, isUnwatched, projectFileTest } from '../../../languages/common/project-files.ts';
import type { ServerDefinition } from '../../../languages/common/server.ts';
import { type GoOn, type Reached, Walk } from '../../../languages/common/walk.ts';
import type { Exclusions } from '../../../policy/exclusions.ts';
import { isKind, readSmallFile, statAll } from '../../../tree/disk.ts';
import { InputFiles } from '../../../tree/stamps.ts';
import { Kind } from '../../../tree/table.ts';
import type { Change } from '../../../watch/change-log.ts';
import type { LiveTree } from '../../../watch/live-tree.ts';
import type { SourceFile } from '../../source-file.ts';
import { findHiddenFiles } from './hidden-files.ts';

const MAX_FILE_BYTES = 256 * 2 ** 20;
/** A longer text can be written so as to keep a pattern busy. */
const MAX_UNTIMED_LENGTH = 20_000;

export interface Guards {
  isTrusted(path: string): boolean;
  exclusions(): Exclusions;
}

/** What has been learnt of the disk under one state of the guards. */
interface Survey {
  exclusions: Exclusions;
  isTrusted: boolean;
  disk: DiskView;
  walked?: Walked;
  /** The last draft that led to a forbidden file. */
  draft?: { files: SourceFile[]; reached: Reached };
}

interface Walked {
  reached: Reached;
  goOn: GoOn | undefined;
  /** Files that were read, and that no event tells of. */
  unwatched: InputFiles;
}

function plainEntry(path: string): Entry {
  return { name: basename(path), path, real: path, kind: Kind.file, isLink: false, isHidden: false };
}

async function textAt(path: string): Promise<string> {
  return decodeText((await readSmallFile(path, MAX_FILE_BYTES, { followLinks: true })) ?? new Uint8Array());
}

export class Reach {
  private survey: Survey | undefined;
  /** What each watched or installed source names, by its real path. */
  private readonly names = new Map<string, string[]>();
  /** The same for the sources of a draft, while it is followed. */
  private readonly draftedNames = new Map<string, string[]>();
  private readonly inTurn = limiter(1);
  private readonly isProjectFile: (name: string) => boolean;
  /** Where packages are installed for the root from outside it. */
  private readonly libraries: string[];
  private readonly ownLibraries: string[];

  constructor(
    private readonly definition: ServerDefinition,
    private readonly tree: LiveTree,
    program: string,
    private readonly guards: Guards,
  ) {
    this.isProjectFile = projectFileTest(definition);
    this.ownLibraries = [dirname(program), definition.library?.() ?? []].flat();
    this.libraries = foldersUpFrom(tree.path).map((folder) => join(folder, 'node_modules'));
  }

  /**
   * A stranger's clone can point at any file, another project's packages too. Its libraries are only the server's own,
   * and the packages that are installed in a folder above it.
   */
  isOutside(real: string): boolean {
    return !this.guards.isTrusted(this.tree.path) && this.isBeyondLibraries(real);
  }

  /** Takes in what has changed since the last call. `changes` is undefined if that is not known. */
  catchUp(changes: Change[] | undefined): Promise<void> {
    return this.inTurn(async () => {
      const { survey } = this;
      // What lay in a folder that has come or gone may be other files under the same paths now.
      if (!survey || !changes || changes.some(({ path, isFolder }) => isFolder && survey.disk.hasListed(path)))
        return this.forget();
      const { walked } = survey;
      survey.walked = undefined;
      const plain = await this.plainSourcesAmong(changes, survey.exclusions);
      const { touched, hasNews } = await survey.disk.refresh(new Set(changes.map(({ path }) => dirname(path))), plain);
      const rewritten = new Set(await walked?.unwatched.changed());
      let isCurrent = !hasNews && rewritten.size === 0;
      for (const path of touched.size + rewritten.size > 0 ? this.names.keys() : []) {
        if (!rewritten.has(path) && !(touched.has(dirname(path)) && path.includes(INSTALLED))) continue;
        this.names.delete(path);
        isCurrent = false;
      }
      const before = new Map(changes.map(({ path }) => [path, this.names.get(path)]));
      for (const path of before.keys()) {
        this.names.delete(path);
        const matters = this.isSource(path) || this.isProjectFile(basename(path)) || extensionOf(path) === 'json';
        if ((matters || before.get(path)) && !plain.has(path)) isCurrent = false;
      }
      if (changes.length > 0 || !isCurrent) survey.draft = undefined;
      if (!walked || !isCurrent) return;
      // A walk only ever adds. So if it has found a forbidden file, it is done anew once an import may have gone.
      for (const path of walked.goOn && walked.reached.forbidden ? plain : []) {
        const now = await this.namesOf(plainEntry(path), walked.unwatched);
        if (before.get(path)?.some((name) => !now.includes(name)) || (await statAll([path]))[0] === 'missing') return;
      }
      await walked.goOn?.([...plain].map(plainEntry));
      survey.walked = walked;
    });
  }

  /** With these versions in place of the disk's. It throws if the server would read a device or a pipe. */
  of(drafted: SourceFile[] = []): Promise<Reached> {
    return this.inTurn(async () => {
      const [exclusions, isTrusted] = [this.guards.exclusions(), this.guards.isTrusted(this.tree.path)];
      if (isTrusted && exclusions.isEmpty) {
        this.forget();
        return {};
      }
      if (this.survey?.exclusions !== exclusions || this.survey.isTrusted !== isTrusted)
        this.survey = { exclusions, isTrusted, disk: new DiskView(exclusions, (folder) => this.isWatched(folder)) };
      const { survey } = this;
      const { draft } = survey;
      if (draft?.files.length === drafted.length && draft.files.every((file) => drafted.includes(file)))
        return draft.reached;
      survey.walked ??= await this.walk(survey);
      return drafted.length > 0 ? this.withDraft(survey, survey.walked, drafted) : { ...survey.walked.reached };
    });
  }

  /** What a draft adds to the walk stays in it, unless that would taint the disk's own answer. */
  private async withDraft(survey: Survey, walked: Walked, files: SourceFile[]): Promise<Reached> {
    const { forbidden } = walked.reached;
    survey.walked = undefined;
    try {
      for (const { path, text } of files) this.draftedNames.set(path, this.namesIn(text, path));
      await walked.goOn?.(files.map(({ path }) => plainEntry(path)));
    } finally {
      this.draftedNames.clear();
    }
    if (walked.reached.forbidden === forbidden) survey.walked = walked;
    else survey.draft = { files, reached: walked.reached };
    return { ...walked.reached };
  }

  /** The changed sources that are regular, visible files, or gone. The walk can go on from these. */
  private async plainSourcesAmong(changes: Change[], exclusions: Exclusions): Promise<Set<string>> {
    const paths = changes.flatMap(({ path, isFolder }) => (!isFolder && this.isSource(path) ? path : []));
    const [found, hidden] = [await statAll(paths), exclusions.hides(paths)];
    return new Set(paths.filter((_, at) => !hidden[at] && (found[at] === 'missing' || isKind(found[at], Kind.file))));
  }

  private forget(): void {
    this.survey = undefined;
    this.names.clear();
  }

  private isBeyondLibraries(real: string): boolean {
    if (isWithin(this.tree.path, real) || this.ownLibraries.some((folder) => isWithin(folder, real))) return false;
    // Tools keep caches and generated settings in the dot-folders there.
    const isPackage = (below: string | undefined): boolean => below !== undefined && !/^\.(?!pnpm|bun)/.test(below);
    return !this.libraries.some((folder) => isPackage(pathBelow(folder, real)));
  }

  private namesIn(text: string, path: string): string[] {
    const find = (): string[] => this.definition.imports?.namesIn(text) ?? [];
    return text.length < MAX_UNTIMED_LENGTH ? find() : withTimeLimit(`Finding the imports of ${path}`, find);
  }

  private isSource(path: string): boolean {
    return this.definition.extensions.includes(extensionOf(path));
  }

  private isWatched(folder: string): boolean {
    const { table } = this.tree;
    const found = isWithin(this.tree.path, folder) ? table.findFolder(folder) : undefined;
    return found?.state === 'listed' && !table.ignored.has(found.entry);
  }

  private async textOf({ real }: Entry, unwatched: InputFiles): Promise<string> {
    // An installed source changes with its folder, and there are too many to check each.
    const isInstalled = real.includes(INSTALLED) && !isUnwatched(this.tree.path, real);
    if (!isInstalled && !this.isWatched(dirname(real))) await unwatched.add(real);
    return textAt(real);
  }

  private async namesOf(entry: Entry, unwatched: InputFiles): Promise<string[]> {
    const { path, real } = entry;
    const known = this.draftedNames.get(real) ?? this.names.get(real);
    if (known) return known;
    // A part of a string keeps the whole of it in memory.
    const names = structuredClone(this.namesIn(await this.textOf(entry, unwatched), path));
    if (real.includes(INSTALLED) || this.isWatched(dirname(real))) this.names.set(real, names);
    return names;
  }

  private async walk({ disk, isTrusted, exclusions }: Survey): Promise<Walked> {
    const unwatched = new InputFiles();
    const { definition } = this;
    const walk = new Walk({
      root: this.tree.path,
      isTrusted,
      disk,
      textOf: (entry) => this.textOf(entry, unwatched),
      namesOf: (entry) => this.namesOf(entry, unwatched),
      isSource: (name) => this.isSource(name),
      isProjectFile: this.isProjectFile,
      canRead: (name) => definition.includesAnyFile || isSourceOf(definition, name) || this.isProjectFile(name),
      isIgnored: (folder) => !this.isWatched(folder),
      isOutside: (real) => !isTrusted && this.isBeyondLibraries(real),
    });
    const goOn = await definition.imports?.follow(walk);
    const { forbiddenProject } = walk.reached;
    if (!exclusions.isEmpty) await findHiddenFiles(walk, [this.tree.path, ...(isTrusted ? exclusions.bases : [])]);
    // Import rules tell exactly which project files a load reads.
    if (goOn) walk.reached.forbiddenProject = forbiddenProject;
    return { reached: walk.reached, goOn, unwatched };
  }
}
