/** The rules for servers that run only in trusted roots, where all that is forbidden is what `exclude` hides. */

import { basename, dirname } from 'node:path';
import { Kind } from '../../../tree/table.ts';
import { NO_SOURCES } from '../project-files.ts';
import type { Entry } from './disk-view.ts';
import type { GoOn, ImportRules } from './walk.ts';

/** Search paths can be anything, so a hidden file counts as read once a visible one names it at all. */
export function importsByName(
  namesIn: ImportRules['namesIn'],
  /** The name by which a file is imported: true if it needs no import, undefined if it cannot be. */
  nameOf: (file: Entry, isSource: boolean) => string | true | undefined,
): ImportRules {
  return {
    namesIn,
    async follow(walk) {
      const { host } = walk;
      const holdsSources = ({ name, path, isLink, isHidden }: Entry): boolean =>
        isLink ? isHidden : !NO_SOURCES.test(name) || !host.isIgnored(path);
      const files = await walk.filesBelow(host.root, 'root', holdsSources);
      const named = new Map<string, Entry>();
      for (const file of files.filter(({ isHidden, kind }) => isHidden && kind === Kind.file)) {
        const name = host.isProjectFile(file.name) || nameOf(file, host.isSource(file.name));
        if (name === true) walk.read(file);
        else if (name) named.set(name, file);
      }
      const goOn: GoOn = async (from) => {
        for (const file of named.size > 0 ? from : []) {
          if (file.isHidden || !(host.isSource(file.name) || host.isProjectFile(file.name))) continue;
          await walk.count(file);
          for (const name of await host.namesOf(file)) {
            const hidden = named.get(name);
            if (hidden) walk.read(hidden);
          }
        }
      };
      await goOn(files);
      return goOn;
    },
  };
}

export function folderNameOf(path: string): string {
  return basename(dirname(path));
}

/** For a language whose sources see each other with no import, or of which nothing is known. */
export const ALL_SOURCES = importsByName(
  () => [],
  (_, isSource) => isSource || undefined,
);
