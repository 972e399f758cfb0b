import { join, resolve } from 'node:path';
import { structuredPatch } from 'diff';
import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { realOrSame } from '../../policy/roots.ts';
import { git as runGit, withoutFilters } from '../../tree/git.ts';
import { resolveNamed } from '../access.ts';
import { selectByPath } from '../globs.ts';
import type { SourceOf } from '../schema.ts';
import { fileFilter } from './filters.ts';
import { type Comparison, comparisonsOf, type Git } from './git-ranges.ts';
import { movedAmong } from './hidden-moves.ts';
import { modified } from './modifiers.ts';
import { type PatchText, patchTexts } from './patch-text.ts';
import { fenced, type SourceContext, type SourceState } from './source.ts';

type DiffSource = SourceOf<'git_diff'>;

interface Patch extends PatchText {
  path: string;
}

interface Repository {
  folder: string;
  /** The top of its work tree. */
  top: string;
  git: Git;
  /** For output that need not be UTF-8. */
  gitBytes(...args: string[]): Promise<Buffer>;
}

/** No program of the repository's is run, and a rename cannot show a hidden file under another name. */
const DIFF_OPTIONS =
  '--no-ext-diff --no-textconv --no-color --no-renames --ignore-submodules=dirty --submodule=short --src-prefix=a/ --dst-prefix=b/';

const WHOLE_FILES = 2 ** 28;
const DIFF_LIMIT_MS = 2000;

async function openRepository(source: DiffSource, { config, signal }: SourceContext): Promise<Repository> {
  const typed = resolve(config.root, config.variables.expand(source.repository));
  const folder = await resolveNamed(typed, config);
  if (folder === undefined) throw new UserError(`${typed} does not exist.`);
  const settings: Record<string, string> = { 'core.quotePath': 'false' };
  const gitBytes = (...args: string[]): Promise<Buffer> => runGit(folder, args, { signal, settings });
  const git: Git = async (...args) => `${await gitBytes(...args)}`.replace(/\n$/, '');
  const top = realOrSame(await git('rev-parse', '--show-toplevel'));
  if (!isWithin(top, folder)) {
    throw new UserError(`The work tree of the repository in ${folder} lies elsewhere.`);
  }
  // Comparing the work tree runs the filters that the repository's config names.
  if (!config.trusted) Object.assign(settings, await withoutFilters(folder));
  return { folder, top, git, gitBytes };
}

function pathOfPatch(text: string): string {
  const [, form, names] = /^diff --(\w+) (.*)/.exec(text) as RegExpExecArray;
  // Without renames, the two names of an ordinary patch are the same.
  const name = form === 'git' ? names.slice(0, (names.length - 1) / 2) : names;
  const escapes: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
  const plain = name.startsWith('"')
    ? name.slice(1, -1).replace(/\\(.)/g, (_, letter) => escapes[letter] ?? letter)
    : name;
  return form === 'git' ? plain.slice('a/'.length) : plain;
}

async function diffOf({ gitBytes }: Repository, ...args: string[]): Promise<Patch[]> {
  const diff = await gitBytes('--literal-pathspecs', 'diff', ...DIFF_OPTIONS.split(' '), ...args);
  return patchTexts(diff).map((patch) => ({ ...patch, path: pathOfPatch(patch.text) }));
}

/** Leaves out each deletion that is the old side of a move to a hidden path, anywhere in the repository. */
async function withoutHiddenMoves(
  patches: Patch[],
  revisions: string[],
  repository: Repository,
  context: SourceContext,
): Promise<Patch[]> {
  const { exclusions } = context.config;
  const deletions = patches.filter(({ text }) => /^deleted file mode/m.test(text));
  if (deletions.length === 0 || exclusions.isEmpty) return patches;
  const { folder, top, git } = repository;
  const hiddenAmong = <T>(items: T[], pathOf: (item: T) => string): T[] => {
    const hidden = exclusions.hides(items.map(pathOf), { otherBase: folder });
    return items.filter((_, at) => hidden[at]);
  };
  const changes = await diffOf(repository, '--no-relative', '-U0', '--diff-filter=d', ...revisions, '--');
  const listed = await git('ls-files', '-zco', '--full-name', '--', ':/', ':(top,exclude,glob)**/node_modules/**');
  const onDisk = listed.split('\0').flatMap((path) => (path ? join(top, path) : []));
  const moved = await movedAmong(
    deletions.map(({ path, text }) => ({ path, text: versionWithout('+', text) })),
    {
      texts: hiddenAmong(changes, ({ path }) => join(top, path)).map(({ text }) => versionWithout('-', text)),
      files: hiddenAmong(onDisk, (path) => path),
    },
    context.signal,
  );
  for (const path of moved)
    context.omit(`${path} was deleted, and its text is now in a file that is hidden by exclude.`);
  return patches.filter((patch) => !(moved.has(patch.path) && deletions.includes(patch)));
}

async function patchesOf(
  source: DiffSource,
  { revisions, path = '.' }: Comparison,
  repository: Repository,
  context: SourceContext,
): Promise<Patch[]> {
  const { folder } = repository;
  const lines = context.modifiers.length > 0 ? WHOLE_FILES : Math.floor(source.render.contextLines);
  const all = await diffOf(repository, '--relative', `-U${lines}`, ...revisions, '--', path);
  const hidden = context.config.exclusions.hides(
    all.map((patch) => join(folder, patch.path)),
    { otherBase: folder },
  );
  const taken = selectByPath(
    all.filter((_, at) => !hidden[at]),
    'A pattern of the source',
    fileFilter(source).takesPath,
  );
  const patches = await withoutHiddenMoves(taken, revisions, repository, context);
  return context.modifiers.length > 0 ? modifiedPatches(patches, source, context) : patches;
}

/** The text before (`+`) or after (`-`) a patch that has the whole file in it. */
function versionWithout(sign: '+' | '-', patch: string): string {
  const [header = '', ...lines] = changedLines(patch).split('\n');
  // A conflict has a column of signs for each parent.
  const columns = header.indexOf(' ') - 1;
  const kept = lines.filter((line) => !line.startsWith('\\') && !line.slice(0, columns).includes(sign));
  return kept.map((line) => `${line.slice(columns)}\n`).join('');
}

/** Modifiers see whole files, as they do in other sources: a hunk alone may not show that it is part of a secret. */
async function modifiedPatches(patches: Patch[], { render }: DiffSource, context: SourceContext): Promise<Patch[]> {
  const versions = patches.flatMap(({ text }) => [versionWithout('+', text), versionWithout('-', text)]);
  const texts = await modified(
    versions,
    { modifiers: context.modifiers, paths: patches.flatMap(({ path }) => [path, path]) },
    context.signal,
  );
  const options = { context: Math.floor(render.contextLines), timeout: DIFF_LIMIT_MS };
  return patches.map(({ path, text, doubt }, at) => {
    const patch = structuredPatch(
      `a/${path}`,
      `b/${path}`,
      texts[2 * at] ?? '',
      texts[2 * at + 1] ?? '',
      '',
      '',
      options,
    );
    if (!patch) throw new UserError(`The changes to ${path} are too many to compare after its modifiers.`);
    const hunks = patch.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ]);
    return {
      path,
      doubt,
      text: [text.slice(0, text.length - changedLines(text).length).trimEnd(), ...hunks].join('\n'),
    };
  });
}

function changedLines(patch: string): string {
  const hunks = patch.search(/^@@/m);
  return hunks < 0 ? '' : patch.slice(hunks);
}

/** The `llm` form: no headers, and each run of removed or added lines in a tag. */
function tagged(patch: string): string {
  const wrap = (run: string): string => {
    const tag = run[0] === '+' ? 'added' : 'removed';
    return `<${tag}>\n${run.replace(/^./gm, '').replace(/\n?$/, '\n')}</${tag}>\n`;
  };
  return (
    changedLines(patch)
      .replace(/^(?:\+[^\n]*\n?)+|^(?:-[^\n]*\n?)+/gm, wrap)
      .replace(/^@@.*\n/gm, '') || patch
  );
}

export async function renderDiff(source: DiffSource, context: SourceContext): Promise<string[]> {
  const repository = await openRepository(source, context);
  const { strategy, showStats } = source.render;
  const blocks: string[] = [];
  for (const comparison of await comparisonsOf(repository.git, context.config.variables.expand(source.commit))) {
    const patches = await patchesOf(source, comparison, repository, context);
    const rules = { ...fileFilter(source), modifiers: [] };
    const texts = await modified(
      patches.map(({ text }) => (strategy === 'llm' ? tagged(text) : text)),
      rules,
      context.signal,
    );
    if (comparison.title) blocks.push(`## ${comparison.title}`);
    patches.forEach(({ path, text, doubt }, at) => {
      const shown = texts[at];
      if (shown === undefined) return;
      const [added, removed] = [/^\+/gm, /^-/gm].map((sign) => changedLines(text).match(sign)?.length ?? 0);
      blocks.push(
        `## Diff for ${path}${showStats ? `\n\n${added} added, ${removed} removed` : ''}`,
        ...(doubt ? [`> ${doubt}`] : []),
        fenced(shown, 'diff'),
      );
    });
  }
  return blocks.length > 0 ? blocks : [`No changes in ${source.commit}.`];
}

export async function diffState(source: DiffSource, context: SourceContext): Promise<SourceState> {
  const { folder, git } = await openRepository(source, context);
  const moving = ['index', 'HEAD', 'logs/HEAD', 'logs/refs/stash'].flatMap((name) => ['--git-path', name]);
  const paths = (await git('rev-parse', ...moving)).split('\n').map((path) => resolve(folder, path));
  return { summary: await renderDiff(source, context).then(String, String), paths };
}
