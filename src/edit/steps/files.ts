/** Edits of whole files. */

import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { WorkspaceEdit } from 'vscode-languageserver-protocol';
import { isBinary } from '../../base/binary.ts';
import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { foldersUpFrom, isWithin, rebased, withoutExtension } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { inOrder, mentionsOf, placesOf } from '../../code/mentions.ts';
import { ALL_TEXT } from '../../code/seen-versions.ts';
import { uriOf } from '../../code/servers/loaded-server.ts';
import { SourceFile } from '../../code/source-file.ts';
import { withItsLines } from '../../code/syntax/signatures.ts';
import { ServerFailure } from '../../languages/common/failure.ts';
import { languageOf } from '../../languages/registry.ts';
import { isRespelling } from '../disk/files.ts';
import type { Draft, Splice } from '../draft.ts';
import { contentsOf, move } from '../draft-moves.ts';
import { indentAt, styleOf, withLineEndsOf } from '../layout.ts';
import { type SpliceTest, splicesOf } from '../server-edits.ts';
import { checkFile } from '../targets.ts';
import { importsOf } from './imports.ts';
import { mentionsOfModule, trackRelativePaths } from './leftovers.ts';
import { leadsTo, moduleNameOf, resolvedFrom, specifierOf } from './modules.ts';

const MARKS: Record<string, number[]> = {
  'utf-8-bom': [0xef, 0xbb, 0xbf],
  'utf-16le': [0xff, 0xfe],
  'utf-16be': [0xfe, 0xff],
};

/** Adds a file to the nearest project, or takes it out, if that is of the old kind that lists its files. */
async function listInProject(draft: Draft, path: string, isListed: boolean): Promise<void> {
  if (!/\.cs$/i.test(path)) return;
  let folder = dirname(path);
  const projectIn = (): string | undefined =>
    (existsSync(folder) ? readdirSync(folder) : []).find((name) => /\.csproj$/i.test(name));
  while (!projectIn() && dirname(folder) !== folder) folder = dirname(folder);
  const project = projectIn() && (await draft.open(join(folder, projectIn() as string)).catch(() => undefined));
  const items = project ? [...project.text.matchAll(/<Compile Include="([^"]*)"\s*(?:\/>|>.*?<\/Compile>)/gs)] : [];
  if (!project || /\bSdk="/.test(project.text) || items.length === 0 || items.some(([, name]) => name.includes('*')))
    return;
  const name = relative(folder, path)
    .replaceAll('/', '\\')
    .replace(/[%$@;'*?]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)
    .replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const item = items.find(([, listed]) => listed.replaceAll('/', '\\').toLowerCase() === name.toLowerCase());
  const last = items[items.length - 1];
  if (item && !isListed) {
    const [start, end] = withItsLines(project.text, [item.index, item.index + item[0].length]);
    draft.splice(project, [{ start, end, text: '' }]);
  } else if (!item && isListed) {
    const at = last.index + last[0].length;
    draft.splice(project, [
      {
        start: at,
        end: at,
        text: `${(await styleOf(project)).lineEnd}${indentAt(project, last.index)}<Compile Include="${name}" />`,
      },
    ]);
  }
}

function checkFolderOf(draft: Draft, path: string): void {
  const file = foldersUpFrom(dirname(path)).find((folder) => draft.kindAt(folder) === 'file');
  if (file) throw new UserError(`${draft.code.display(file)} is a file, so nothing can be put inside it.`);
}

/** Whether the client knows what overwriting the file would destroy. Those without a session cannot be told apart. */
function hasRead(draft: Draft, path: string): boolean {
  const { seen, isSessionless } = draft.host.client;
  const onDisk = draft.originalOf(path);
  return onDisk === undefined || (!isSessionless && seen.hasShownAllOf(onDisk));
}

export async function writeFile(
  draft: Draft,
  args: { path: string; content: string; version?: string; overwrite?: boolean },
): Promise<void> {
  const path = await draft.host.writable(args.path);
  if (draft.kindAt(path) === 'folder') throw new UserError(`${args.path} is a folder.`);
  checkFolderOf(draft, path);
  const old = await draft.code.sources.read(path);
  if (old && isBinary(old.bytes)) throw new UserError(`${args.path} is binary.`);
  const wouldLose = old && old.text !== '' && old.text !== args.content;
  if (wouldLose && !args.overwrite && !args.version?.trim() && !hasRead(draft, path))
    throw new UserError(
      `${args.path} exists, and you have not read all of it, so nothing was changed. Read it before you overwrite it${draft.host.client.isSessionless ? ', and pass its version' : ''}; or pass overwrite.`,
    );
  if (old) await checkFile(draft, old, args.version, ALL_TEXT);
  else if (args.version)
    throw new UserError(`${args.path} has gone since it was read. Leave version out to create it.`);
  else if (!draft.files.has(path) && (await draft.host.client.seen.versionsOf(path)))
    draft.code.notes.add(`${args.path} had been moved or deleted since it was read, and is there again now.`);
  const { lineEnd, charset = '' } = await styleOf(old ?? new SourceFile(path, Buffer.alloc(0)));
  const file = old ?? new SourceFile(path, Buffer.from(MARKS[charset] ?? []));
  const content = old?.text.includes('\n') || lineEnd !== '\n' ? args.content.replace(/\r?\n/g, lineEnd) : args.content;
  draft.set(
    path,
    old,
    file.withText(
      withLineEndsOf(file.text, file.bytes.length > file.text.length ? content.replace(/^\ufeff/, '') : content),
    ),
  );
  if (!old) await listInProject(draft, path, true);
}

/** A whole string, with its quotes or without; or, in a `tsconfig.json`, the place after one. */
const isQuotedPath: SpliceTest = ({ text }, { start, end }) =>
  start === end
    ? text[start - 1] === '"'
    : [text.slice(start - 1, end + 1), text.slice(start, end)].some((one) => /^(["'`])(?:(?!\1).)*\1$/.test(one));

async function followInTypeScript(draft: Draft, from: string, to: string, sample: string): Promise<void> {
  const { code } = draft;
  const params = { files: [{ oldUri: uriOf(from), newUri: uriOf(to) }] };
  try {
    const edits = await code.servers.ask(code, sample, async (server) => {
      const edit = await server.connection.request<WorkspaceEdit>('workspace/willRenameFiles', params, code.signal);
      return splicesOf(draft, server, edit, isQuotedPath);
    });
    for (const [file, splices] of edits) draft.splice(file, splices);
  } catch (error) {
    if (!(error instanceof ServerFailure)) throw error;
    code.gaps.add({ code: error.code, message: `Imports were not updated. ${error.message}` });
  }
}

/** Rewrites `from module import …` for one moved file, and that file's own relative imports. */
async function followInPython(draft: Draft, from: string, moves: Map<string, string>): Promise<void> {
  const stem = moduleNameOf(from);
  const users = new Set([from, ...(await mentionsOf(draft.code, stem, ['py', 'pyi'])).map(({ file }) => file.path)]);
  for (const path of users) {
    const file = (await draft.code.sources.read(path)) as SourceFile;
    const home = moves.get(path) ?? path;
    const splices = (await importsOf(file)).flatMap(({ text, span, module, names }): Splice[] => {
      const listed = names.find(({ name }) => leadsTo(path, module.replace(/[^.]$/, '$&.') + name, from));
      if (listed && path !== from) {
        // `from package import module` keeps the name that the code uses.
        const [, holder, name] = /^(.*?)(\w+)$/.exec(specifierOf(home, moves.get(from) as string, module)) ?? [];
        const item = name === listed.local ? name : `${name} as ${listed.local}`;
        const parent = holder?.replace(/(?<=\w)\.$/, '');
        if (parent === module) return [{ start: listed.span[0], end: listed.span[1], text: item }];
        if (parent && names.length === 1)
          return [{ start: span[0], end: span[1], text: `from ${parent} import ${item}` }];
      }
      const own = path === from && resolvedFrom(path, module);
      const target = leadsTo(path, module, from)
        ? moves.get(from)
        : own && !moves.has(`${own}.py`) && (existsSync(own) ? join(own, '__init__.py') : `${own}.py`);
      const at = new RegExp(`^from\\s+(?=${escapeRegExp(module)}\\s)`).exec(text)?.[0].length;
      return target && at
        ? [{ start: span[0] + at, end: span[0] + at + module.length, text: specifierOf(home, target, module) }]
        : [];
    });
    draft.splice(file, splices);
  }
}

export async function moveFile(draft: Draft, args: { from: string; to: string }): Promise<void> {
  const { code, host } = draft;
  const { path: from, isFolder } = await code.readable(args.from);
  if (draft.kindAt(await host.absolute(args.from)) === 'other')
    throw new UserError(`${args.from} is a link or a special file, and those are not moved.`);
  const real = await host.writable(/[\\/]$/.test(args.to) && !isFolder ? join(args.to, basename(from)) : args.to);
  // Where case does not count, a new spelling resolves to the old.
  const to = real === from ? join(dirname(real), basename(args.to.trim())) : real;
  if (to === from || (draft.kindAt(to) && !isRespelling(from, to)))
    throw new UserError(`${args.to} exists already. Name the new path in full.`);
  if (isWithin(from, to)) throw new UserError('A file or folder cannot move into itself.');
  checkFolderOf(draft, to);
  const moves = new Map(contentsOf(draft, from).files.map((path) => [path, rebased(path, from, to)]));

  draft.replacedNames.push([withoutExtension(from), withoutExtension(to)]);
  const familyOf = (path: string): string | undefined => languageOf(path)?.family;
  const brokenPaths = await trackRelativePaths(draft, [...moves.keys()], from, to);
  const script = [...moves.keys()].find((path) => familyOf(path) === 'typescript');
  if (script) await followInTypeScript(draft, from, to, script);
  for (const path of moves.keys()) if (familyOf(path) === 'python') await followInPython(draft, path, moves);
  await move(draft, from, to);
  for (const [path, target] of moves) {
    await listInProject(draft, target, true);
    await listInProject(draft, path, false);
  }

  // Any other reference to it is text that holds its name in a path or an import.
  const stem = basename(withoutExtension(from));
  const isReference = (line: string): boolean =>
    new RegExp(`[\\\\/]${escapeRegExp(stem)}\\b|${escapeRegExp(basename(from))}|^\\s*(import|from|use|mod)\\b`).test(
      line,
    );
  const left = (await mentionsOf(code, stem, [], true)).filter(({ file, at }) => {
    const line = file.lineText(file.lineOf(at));
    const isUpdated = draft.files.has(file.path) && !draft.files.get(file.path)?.before?.text.includes(line);
    const isImport = familyOf(file.path) === 'typescript' && /\b(import|from)\b/.test(line);
    if (!script || !isImport) return !isUpdated && isReference(line);
    // The server has seen to those in its projects.
    const module = /["'](\.[^"']*)["']/.exec(line)?.[1] ?? '';
    return leadsTo(file.path, module, from) || isWithin(from, resolvedFrom(file.path, module) ?? dirname(from));
  });
  const moduleAt = (path: string): string => (isFolder ? join(path, '__init__.py') : path);
  const dotted = [...moves.keys()].some((path) => familyOf(path) === 'python')
    ? await mentionsOfModule(code, moduleAt(from), moduleAt(to))
    : [];
  const places = placesOf(code, inOrder([...left, ...dotted]));
  if (places.length > 0) code.notes.add(`Left to do, if these mean the old path: ${listSome(places, 20)}.`);
  const astray = placesOf(code, await brokenPaths());
  if (astray.length > 0)
    code.notes.add(`Left to do: these relative paths no longer lead where they did: ${listSome(astray, 20)}.`);
  if (dirname(from) !== dirname(to) && /^(go|java|csharp|php|rust)$/.test(familyOf(from) ?? ''))
    code.notes.add('Its package or namespace was not changed.');
}
