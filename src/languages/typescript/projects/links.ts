/** A compiler takes `app/shared/x.ts` and `shared/x.ts` for two files, even if a link makes them one. */

import { isWithin, rebased } from '../../../base/paths.ts';

/** A link whose target lies in the root. */
export interface Link {
  path: string;
  target: string;
}

/** The path itself, and then each way to it through a link. */
export function spellingsOf(links: Link[], path: string): string[] {
  return [path, ...links.flatMap((link) => (isWithin(link.target, path) ? rebased(path, link.target, link.path) : []))];
}

export function withoutLinks(links: Link[], path: string): string {
  const link = links.find((one) => isWithin(one.path, path));
  return link ? rebased(path, link.path, link.target) : path;
}
