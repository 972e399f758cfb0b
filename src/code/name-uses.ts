/** What a name does at each of its places, in a language with late binding. */
import { inParallel } from '../base/async.ts';
import { runTask } from '../base/workers.ts';
import type { NameUse } from '../languages/common/late-binding.ts';
import { offsetsOfWord } from './candidates.ts';
import type { Site } from './servers/loaded-server.ts';
import { PARSE_LIMIT_MS, type SourceFile } from './source-file.ts';
import { usesTask } from './syntax/tasks.ts';

export type Hit = Site & NameUse;

const KEPT_NAMES = 4;
const known = new WeakMap<SourceFile, Map<string, Promise<Hit[]>>>();

async function read(file: SourceFile, name: string): Promise<Hit[]> {
  const { language, text } = file;
  const offsets = offsetsOfWord(file, name);
  const job = language?.symbols.lateBinding && { language: language.id, text, name, offsets };
  // In a file that cannot be parsed, each hit could be anything.
  const unread = offsets.map((at): NameUse => ({ at, role: 'name' }));
  const uses = job ? await runTask(usesTask, job, { timeoutMs: PARSE_LIMIT_MS }).catch(() => unread) : unread;
  return uses.map((use) => ({ ...use, file }));
}

export function hitsIn(file: SourceFile, name: string): Promise<Hit[]> {
  const byName = known.get(file) ?? new Map<string, Promise<Hit[]>>();
  const hits = byName.get(name) ?? read(file, name);
  if (byName.size >= KEPT_NAMES) byName.clear();
  known.set(file, byName.set(name, hits));
  return hits;
}

export async function hitsAmong(sites: Site[], name: string): Promise<Hit[]> {
  const hits: Hit[][] = [];
  const files = [...new Set(sites.map(({ file }) => file))];
  await inParallel(files.entries(), 4, async ([at, file]) => {
    hits[at] = await hitsIn(file, name);
  });
  return hits.flat();
}

export async function hitAt({ file, at }: Site, name: string): Promise<Hit | undefined> {
  return (await hitsIn(file, name)).find((hit) => hit.at === at);
}

/** In the body of a class, or by assigning to it on `self`. */
export function declaresMember({ role, receiver, isAssigned }: NameUse): boolean {
  return role === 'attribute' || (role === 'member' && receiver?.kind === 'self' && Boolean(isAssigned));
}
