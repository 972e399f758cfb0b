import { accessSync, constants } from 'node:fs';
import { delimiter, extname, resolve } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import { Gaps } from '../../base/gaps.ts';
import { childPath, osPath } from '../../base/paths.ts';
import { realOrSame } from '../../policy/roots.ts';
import { allOf, FILES } from '../../search/filters/filter.ts';
import { patternFilter } from '../../search/filters/name.ts';
import { find } from '../../search/find.ts';
import { hasWildcards, type TextPattern, textPattern } from '../../search/names/text-pattern.ts';
import { orderBy } from '../../search/order.ts';
import { queryOf } from '../../search/query/compile.ts';
import { isKind, statAll } from '../../tree/disk.ts';
import { listFolder } from '../../tree/listing.ts';
import { Kind } from '../../tree/table.ts';
import { defineListTool } from '../list-tool.ts';
import { type FileRow, fileRow, pathsOf, pathText } from './file-rows.ts';
import { parseScope, scopeParameter } from './scope.ts';

/** What Windows runs without being told the extension. */
function runnableExtensions(): string[] {
  return process.platform === 'win32' ? (process.env.PATHEXT ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';') : [];
}

function mayRun(path: string): boolean {
  if (process.platform === 'win32') return [...runnableExtensions(), '.ps1'].includes(extname(path).toLowerCase());
  try {
    accessSync(osPath(path), constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

async function executablesAmong(paths: string[], signal: AbortSignal): Promise<string[]> {
  const found = await statAll(paths, { followLinks: true, signal });
  return paths.filter((path, at) => isKind(found[at], Kind.file) && mayRun(path));
}

/** The matches in the folders of PATH: what a shell would run, then what that hides, then other names. */
async function matchesOnPath(name: string, pattern: TextPattern, gaps: Gaps): Promise<string[]> {
  const folders = new Set(
    (process.env.PATH ?? '').split(delimiter).flatMap((folder) => (folder ? resolve(folder) : [])),
  );
  const commands = runnableExtensions().map((extension) => name.toLowerCase() + extension);
  const exact: string[] = [];
  const others: string[] = [];
  const listings = [...folders].map(async (folder) => ({ folder, ...(await listFolder(realOrSame(folder))) }));
  for (const { folder, children, error } of await Promise.all(listings)) {
    if (error && error !== 'ENOTDIR')
      gaps.add({ code: 'unreadable', message: `${folder}, a folder of PATH, could not be listed (${error}).` });
    for (const child of children) {
      if (child.name === name || commands.includes(child.name.toLowerCase())) exact.push(childPath(folder, child.name));
      else if (pattern.test(child.name)) others.push(childPath(folder, child.name));
    }
  }
  return [...exact, ...others];
}

export const findExecutable = defineListTool({
  name: 'find_executable',
  group: 'search',
  description:
    'Programs whose name begins with the text: those on PATH first, led by what a shell would run, then those in the scope.',
  input: { name: z.string(), exact_match: z.boolean().default(false), scope: scopeParameter },
  pageSize: 50,
  async list(args, { workspace, request }, page) {
    const name = args.name.trim();
    if (name === '' || /[\\/]/.test(name)) throw new UserError('name must be the name of a program, with no folder.');
    const wildcards = hasWildcards(name);
    // On Windows, `git` is exactly `git.exe`.
    const lacksExtension =
      args.exact_match && process.platform === 'win32' && !runnableExtensions().includes(extname(name).toLowerCase());
    const pattern = textPattern(lacksExtension ? `${name}.???` : name, {
      wildcards: wildcards || lacksExtension,
      atStart: true,
      atEnd: args.exact_match,
    });

    const scope = parseScope(args.scope);
    const hasScope = scope.system || scope.folder !== undefined || workspace.roots.length > 0;
    const query = queryOf(allOf(FILES, patternFilter(pattern)), [name]);
    const search = hasScope ? await request.search({ ...scope, asked: query }) : undefined;
    const gaps = search?.gaps ?? new Gaps();
    const hits = search ? (await find(query, search, orderBy('relevance'), Number.POSITIVE_INFINITY)).hits : [];
    const matches = await matchesOnPath(name, pattern, gaps);
    const hidden = request.exclusions.hides(matches);
    const onPath = new Set(matches.filter((_, at) => !hidden[at]));
    const paths = await executablesAmong([...new Set([...onPath, ...pathsOf(hits)])], request.signal);

    const row = (path: string): FileRow & { on_path: boolean } => ({
      ...fileRow(workspace, path, false),
      on_path: onPath.has(path),
    });
    const suggestsSystem = paths.length === 0 && !scope.system && workspace.allowsSystem;
    const notes = [...(search?.notes ?? []), ...(suggestsSystem ? ['Scope "system" searches the whole machine.'] : [])];
    return { rows: paths.slice(page.offset, page.end).map(row), total: paths.length, gaps, notes };
  },
  line: (row, previous) => (row.on_path || previous?.on_path === false ? '' : '[not on PATH]\n') + pathText(row),
});
