/** Looks for hidden files that a server could read. Search paths and macros can lead to any of them, so imports are not followed. */

import type { Entry } from '../../../languages/common/disk-view.ts';
import { NO_SOURCES } from '../../../languages/common/project-files.ts';
import type { Walk } from '../../../languages/common/walk.ts';
import { Kind } from '../../../tree/table.ts';

export async function findHiddenFiles(walk: Walk, roots: readonly string[]): Promise<void> {
  const { host } = walk;
  const enters = (folder: Entry): boolean => {
    const { name, path, isLink, isHidden } = folder;
    if (!isLink && !NO_SOURCES.test(name)) return true;
    // These can be vast, so a hidden one counts without a look inside.
    if (isHidden && name !== '.git') walk.read(folder);
    return !isHidden && !isLink && name !== 'node_modules' && !host.isIgnored(path);
  };
  for (const root of roots) {
    for (const file of await walk.filesBelow(root, 'hidden', enters))
      if (file.isHidden && file.kind === Kind.file && host.canRead(file.name)) walk.read(file);
  }
}
