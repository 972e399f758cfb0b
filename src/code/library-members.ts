/** The members that libraries declare under a name, which a value of unknown type may have. */
import { UserError } from '../base/errors.ts';
import type { LateBinding } from '../languages/common/late-binding.ts';
import { contentPattern } from '../search/text/pattern.ts';
import type { CodeCall } from './call.ts';
import { sourceFiles } from './candidates.ts';
import { declaresMember, type Hit, hitsIn } from './name-uses.ts';
import type { LoadedServer } from './servers/loaded-server.ts';

/** Undefined if they are not known. */
export async function libraryMembers(
  code: CodeCall,
  { plan, definition }: LoadedServer,
  rules: LateBinding,
  name: string,
): Promise<Hit[] | undefined> {
  const files = await plan.libraryFilesWith?.(name);
  if (!files) return undefined;
  const isImported = async (module: string): Promise<boolean> => {
    const pattern = contentPattern(rules.importing(module), { regex: true, case: 'sensitive' });
    return (await sourceFiles(await code.search(), definition.extensions, pattern)).length > 0;
  };
  const members: Hit[] = [];
  for (const { path, onlyThrough } of files) {
    if (onlyThrough && !(await isImported(onlyThrough))) continue;
    const file = await code.sources
      .read(path)
      .catch((error) => (error instanceof UserError ? undefined : Promise.reject(error)));
    if (!file) return undefined;
    members.push(...(await hitsIn(file, name)).filter(declaresMember));
  }
  return members;
}

export async function isInNoLibrary({ plan }: LoadedServer, name: string): Promise<boolean> {
  return (await plan.libraryFilesWith?.(name))?.length === 0;
}
