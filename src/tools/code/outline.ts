import { basename, dirname, sep } from 'node:path';
import * as z from 'zod';
import { grouped } from '../../base/collections.ts';
import { costOf, fullest } from '../../base/reply-size.ts';
import { listSome, plural } from '../../base/text.ts';
import type { CodeCall } from '../../code/call.ts';
import { mapParsed } from '../../code/candidates.ts';
import type { ProjectFacts } from '../../code/projects.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { type Part, partsOf } from '../../code/symbols.ts';
import { type Declaration, isFunction, isType, qualifiedName } from '../../languages/common/model.ts';
import { codeCall } from '../../workspace/code-model.ts';
import { remarksOf } from '../remarks.ts';
import { defineTool, rootParameter } from '../tool.ts';
import { symbolRow } from './shared.ts';
import { filesUnder, projectsUnder, resolveTarget, type Target } from './target.ts';

/** With more files, not even their types would fit. */
const MAX_MAPPED_FILES = 1200;
const NOTES_ROOM = 2500;
/** Of the room, what the map may take where typed rows are sent with it. */
const MAP_SHARE = 2 / 3;
/** A map that was not asked for in depth should leave the reader room. */
const USUAL_ROOM = 16_000;

/** One way to show the target. They are tried from the fullest down. */
interface Level {
  lines(): string[];
  /** What it leaves out. */
  omits?: string;
}

/** How deep it lies in types. Namespaces do not count. */
function levelOf({ declaration, syntax }: Part): number {
  let level = 1;
  for (let above = syntax.declarations[declaration.parent]; above; above = syntax.declarations[above.parent]) {
    if (above.kind !== 'namespace') level++;
  }
  return level;
}

function signatureLevel(code: CodeCall, parts: Part[], depth: number, omits?: string): Level {
  const top = parts.reduce((least, part) => Math.min(least, levelOf(part)), Number.POSITIVE_INFINITY);
  const line = (part: Part): string =>
    `${'  '.repeat(levelOf(part) - top)}${part.file.lineOf(part.declaration.at)}: ${part.declaration.signature}`;
  const shown = parts.filter(
    (part, at) =>
      levelOf(part) - top < depth &&
      part.declaration.whole[0] !== (parts[at - 1]?.file === part.file ? parts[at - 1].declaration.whole[0] : -1),
  );
  return {
    omits,
    lines: () =>
      [...grouped(shown, ({ file }) => file.path)].flatMap(([path, own]) => [code.display(path), ...own.map(line)]),
  };
}

function nameLevel(code: CodeCall, parts: Part[], keep: (declaration: Declaration) => boolean, omits: string): Level {
  const top = parts.filter(
    (part) => levelOf(part) === 1 && !/^(namespace|impl|method)$/.test(part.declaration.kind) && keep(part.declaration),
  );
  const namesOf = (own: Part[]): string =>
    [...new Set(own.map(({ declaration }) => declaration.name + (isFunction(declaration) ? '()' : '')))].join(', ');
  const inFolder = (own: Part[]): string[] =>
    [
      ...grouped(
        own,
        ({ file, declaration }) =>
          (file.language?.symbols.groupsByNamespace && declaration.containers.join('.')) || basename(file.path),
      ),
    ].map(([holder, held]) => `  ${holder}: ${namesOf(held)}`);
  return {
    omits,
    lines: () =>
      [...grouped(top, ({ file }) => dirname(file.path))].flatMap(([folder, own]) => [
        code.display(folder) + sep,
        ...inFolder(own),
      ]),
  };
}

function folderLevels(code: CodeCall, paths: string[]): Level[] {
  const folders = paths.map((path) => code.display(dirname(path)).split(sep));
  const deepest = folders.reduce((most, { length }) => Math.max(most, length), 1);
  const files: Level = {
    omits: 'declarations',
    lines: () =>
      [...grouped(paths, dirname)].map(
        ([folder, own]) => `${code.display(folder)}${sep}: ${own.map((path) => basename(path)).join(' ')}`,
      ),
  };
  const counts = Array.from(
    { length: deepest },
    (_, cut): Level => ({
      omits: 'files',
      lines: () =>
        [...grouped(folders, (names) => names.slice(0, deepest - cut).join(sep))].map(
          ([folder, own]) => `${folder}${sep} ${plural(own.length, 'file')}`,
        ),
    }),
  );
  return [files, ...counts];
}

function describeProject(code: CodeCall, { path, name, frameworks, projects, packages }: ProjectFacts): string {
  const parts = [
    frameworks.join(', '),
    projects.length > 0 && `projects: ${listSome(projects, 12)}`,
    packages.length > 0 && `packages: ${listSome(packages)}`,
  ];
  return [`project ${name || basename(dirname(path))} (${code.display(path)})`, ...parts.filter(Boolean)].join('; ');
}

async function mapOf(
  code: CodeCall,
  target: Target,
  depth: number | undefined,
): Promise<{ levels: Level[]; parts: Part[]; projects: ProjectFacts[] }> {
  const isListed = ({ declaration }: Part): boolean => !declaration.isLocal;
  if ('folders' in target) {
    const paths = await filesUnder(code, target.folders);
    const projects = (await Promise.all(target.folders.map((folder) => projectsUnder(code, folder)))).flat();
    if (paths.length > MAX_MAPPED_FILES || depth === 0)
      return { levels: folderLevels(code, paths), parts: [], projects };
    const parts = (await mapParsed(code, paths, partsOf)).filter(isListed);
    const levels = [
      ...((depth ?? 2) > 1 ? [signatureLevel(code, parts, depth ?? 2)] : []),
      nameLevel(code, parts, () => true, 'members, and files that declare nothing'),
      ...(parts.some(({ declaration }) => isType(declaration))
        ? [nameLevel(code, parts, isType, 'all but types')]
        : []),
    ];
    return { levels: [...levels, ...folderLevels(code, paths)], parts, projects };
  }
  let parts: Part[];
  if ('file' in target) {
    const file = (await code.sources.read(target.file)) as SourceFile;
    parts = partsOf(file, await file.syntax()).filter(isListed);
    const [error] = (await file.syntax()).errors;
    if (error !== undefined)
      code.gaps.add({
        code: 'unparsed',
        places: [code.display(file.path)],
        message: `Line ${file.lineOf(error)} has a syntax error; what is near it may be missing.`,
      });
  } else {
    const { main, parts: own } = target.symbol;
    const name = qualifiedName({ ...main.declaration, parameters: undefined });
    const folder =
      main.file.language?.symbols.scope === 'folder'
        ? (await filesUnder(code, [dirname(main.file.path)])).filter(
            (path) => dirname(path) === dirname(main.file.path),
          )
        : [];
    const around =
      folder.length > 0
        ? await mapParsed(code, folder, partsOf)
        : [...new Map(own.map((part) => [part.file, part])).values()].flatMap(({ file, syntax }) =>
            partsOf(file, syntax),
          );
    parts = around.filter(
      (part) =>
        isListed(part) && `${qualifiedName({ ...part.declaration, parameters: undefined })}.`.startsWith(`${name}.`),
    );
  }
  const depths = [depth || Number.POSITIVE_INFINITY, 2, 1].filter((one, at, all) => at === 0 || one < all[0]);
  return {
    levels: depths.map((one, at) => signatureLevel(code, parts, one, at > 0 ? 'members' : undefined)),
    parts,
    projects: [],
  };
}

export const outline = defineTool(
  {
    name: 'outline',
    group: 'code',
    description: 'A map of projects, types and members, with line numbers. It drops detail to fit. Start here.',
    input: {
      target: z.string().default('').describe('A folder, project, file or type; default: the roots'),
      depth: z.int().min(0).optional().describe('0 files, 1 types, 2 members'),
      root: rootParameter,
    },
  },
  async ({ target: typed, depth, root }, call) => {
    const code = codeCall(call.request, root);
    const target = await resolveTarget(code, typed);
    const { levels, parts, projects } = await mapOf(code, target, depth);
    const allRoom = (call.replyLimit - NOTES_ROOM) * (call.sendsData ? MAP_SHARE : 1);
    const usualRoom = USUAL_ROOM * (call.sendsData ? 2 : 1);
    const room = depth === undefined && 'folders' in target ? Math.min(usualRoom, allRoom) : allRoom;
    const size = (lines: string[]): number => costOf(`${lines.join('\n')}\n`, call);
    const fitting = (lines: string[], most: number): string[] => {
      let left = most;
      const kept = lines.filter((line) => {
        left -= left < 0 ? 0 : size([line]);
        return left >= 0;
      });
      return kept.length < lines.length
        ? [...kept, `[and ${lines.length - kept.length} more lines; name a narrower target]`]
        : kept;
    };
    const head = fitting(
      projects.map((project) => describeProject(code, project)),
      room / 2,
    );
    const level = levels.find((one) => size(one.lines()) <= room - size(head)) ?? levels[levels.length - 1];
    if (level.omits && (level !== levels[0] || depth === undefined))
      code.notes.add(`To fit, it leaves out ${level.omits}. Name a folder, file or type for more.`);
    const lines = [...head, ...fitting(level.lines(), room - size(head))];
    const { above, below, data } = remarksOf(code);
    const text = [
      ...above,
      ...(lines.length > 0 ? lines : [`[No declarations${data.complete ? '' : ' in what could be looked at'}]`]),
      ...below,
    ].join('\n');
    const rows = parts.slice(0, call.replyLimit / 40).map((part) => symbolRow(code, part));
    const facts = projects.map((one) => ({ ...one, path: code.display(one.path) }));
    return fullest(Math.max(rows.length, facts.length), call, (count) => {
      const cuts = Object.entries({ results: parts.length, projects: facts.length })
        .filter(([, total]) => total > count)
        .map(
          ([field, total]) => `To fit, ${field} has the first ${count} of ${total}. Name a narrower target for more.`,
        );
      return {
        text,
        data: {
          text: lines.join('\n'),
          projects: facts.slice(0, count),
          results: rows.slice(0, count),
          total_found: parts.length,
          ...data,
          notes: [...data.notes, ...cuts],
        },
      };
    });
  },
);
