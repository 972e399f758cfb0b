/**
 * Keeps the ignored folders that may hold generated sources watched, for one server. A small one is watched whole. A large
 * one is more likely to hold data, so only the folders in it that hold sources are.
 */

import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { extensionOf, foldersUpFrom, isWithin, osPath } from '../../base/paths.ts';
import { NO_SOURCES } from '../../languages/common/project-files.ts';
import type { ServerDefinition } from '../../languages/common/server.ts';
import { PathCache } from '../../tree/table.ts';
import type { Change } from '../../watch/change-log.ts';
import type { LiveTree } from '../../watch/live-tree.ts';

const MAX_FOLDERS_WATCHED_WHOLE = 32;
const MAX_SURVEYED_FOLDERS = 10_000;

interface Survey {
  isSmall: boolean;
  /** One source of each folder that has any. */
  sources: string[];
}

export class GeneratedFolders {
  /** By the topmost ignored folder, as of the last barrier. */
  private surveys = new Map<string, Survey>();

  constructor(
    private readonly tree: LiveTree,
    private readonly definition: ServerDefinition,
  ) {}

  /** Whether the log tells of every change to this folder's files, for as long as the server runs. */
  readonly isWatched = (path: string): boolean => {
    const { table, path: root } = this.tree;
    const folder = isWithin(root, path) ? table.findFolder(path) : undefined;
    if (folder?.state !== 'listed') return false;
    return !table.ignored.has(folder.entry) || foldersUpFrom(path).some((top) => this.surveys.get(top)?.isSmall);
  };

  /** Returns whether sources may have changed that the log does not tell of. `unseen` gives what it does tell. */
  async passBarrier(unseen: () => Change[]): Promise<boolean> {
    const { tree } = this;
    const tops = await this.topFolders();
    const created = tops.length > 0 ? unseen().filter(({ kind, isFolder }) => isFolder && kind === 'created') : [];
    const earlier = this.surveys;
    this.surveys = new Map();
    let [hasNews, hasOpened] = [false, false];
    for (const { path: top, isListed } of tops) {
      // That one is listed proves nothing: a search may just have opened it.
      const known = isListed ? earlier.get(top) : undefined;
      const added = created.flatMap(({ path }) => (isWithin(top, path) ? path : []));
      const survey = known && added.length === 0 ? known : await this.surveyAnew(top, known, added);
      this.surveys.set(top, survey);
      // To open a file's path is to watch the folders on the way to it, and no others.
      for (const path of survey.isSmall ? [top] : [join(top, '_'), ...survey.sources]) tree.openIgnored(path);
      if (survey === known || (known?.isSmall && survey.isSmall)) continue;
      hasOpened = true;
      // A new folder of logs or scratch files is no reason to load again.
      const before = known?.isSmall ? [] : (known?.sources ?? []);
      hasNews ||= survey.sources.length > before.length || (!known && !added.includes(top));
      // What the server has read there was left to events until now.
      hasNews ||= Boolean(known?.isSmall && this.definition.tellsWhatItReads);
    }
    if (hasOpened) (await tree.snapshot('files')).release();
    return hasNews;
  }

  /** The ignored sources that are watched. */
  async sources(): Promise<string[]> {
    const { table, release } = await this.tree.snapshot('files');
    try {
      const paths = new PathCache(table);
      const ignored = table.ignored.copy().and(table.isFile).toArray();
      return ignored
        .filter((id) => this.definition.extensions.includes(extensionOf(table.name(id))))
        .map((id) => paths.of(id))
        .filter((path) => this.isWatched(dirname(path)));
    } finally {
      release();
    }
  }

  private async topFolders(): Promise<{ path: string; isListed: boolean }[]> {
    const { table, release } = await this.tree.snapshot('files');
    try {
      return table.folders.flatMap((folder) => {
        const { entry, parent, state } = folder;
        const isTopIgnored = parent && table.ignored.has(entry) && !table.ignored.has(parent.entry);
        if (!isTopIgnored || state === 'removed') return [];
        // Scripts are generated into `bin`, too.
        if (NO_SOURCES.test(table.name(entry)) && table.name(entry) !== 'bin') return [];
        return { path: table.folderPath(folder), isListed: state !== 'unlisted' };
      });
    } finally {
      release();
    }
  }

  /** Of a large folder, only what has been added is looked at again. */
  private async surveyAnew(top: string, known: Survey | undefined, added: string[]): Promise<Survey> {
    if (!known || known.isSmall || added.includes(top)) return this.survey([top]);
    const { sources } = await this.survey(added.filter((path) => !added.includes(dirname(path))));
    return { isSmall: false, sources: [...new Set([...known.sources, ...sources])] };
  }

  private async survey(folders: string[]): Promise<Survey> {
    const { extensions, tellsWhatItReads } = this.definition;
    const sources: string[] = [];
    for (const folder of folders) {
      if (folders.length > MAX_FOLDERS_WATCHED_WHOLE && tellsWhatItReads) return { isSmall: false, sources: [] };
      const entries = await readdir(osPath(folder), { withFileTypes: true }).catch(() => []);
      const source = entries.find((entry) => !entry.isDirectory() && extensions.includes(extensionOf(entry.name)));
      if (source) sources.push(join(folder, source.name));
      for (const entry of entries)
        if (entry.isDirectory() && folders.length < MAX_SURVEYED_FOLDERS) folders.push(join(folder, entry.name));
    }
    return { isSmall: folders.length <= MAX_FOLDERS_WATCHED_WHOLE, sources };
  }
}
