/** The `github` source, through the REST API's trees and blobs. */
import * as z from 'zod';
import { inParallel } from '../../base/async.ts';
import { isBinary } from '../../base/binary.ts';
import { decode } from '../../base/encoding.ts';
import { doubtAbout } from '../../base/encoding-doubt.ts';
import { UserError } from '../../base/errors.ts';
import { listSome, localTime } from '../../base/text.ts';
import { requireNetwork } from '../access.ts';
import { selectByPath } from '../globs.ts';
import { type HttpResponse, httpRequest, textOf } from '../http.ts';
import type { SourceOf } from '../schema.ts';
import { fileFilter } from './filters.ts';
import { modified } from './modifiers.ts';
import { fenced, fileBlock, type SourceContext } from './source.ts';
import { treeView } from './tree-view.ts';

const MAX_FILES = 2000;
const LINK_MODE = '120000';

const treeSchema = z.object({
  tree: z.array(z.object({ path: z.string(), mode: z.string(), type: z.string(), sha: z.string() })),
  truncated: z.boolean(),
});
type TreeItem = z.output<typeof treeSchema>['tree'][number];

function failureOf({ status, headers }: HttpResponse, what: string): UserError {
  const wait = headers.get('retry-after');
  const reset =
    headers.get('x-ratelimit-remaining') === '0' && localTime(Number(headers.get('x-ratelimit-reset')) * 1000);
  if (wait || reset)
    return new UserError(
      `GitHub's rate limit is used up ${wait ? `for ${wait} s` : `until ${reset}`}. A token raises it.`,
    );
  if (status === 401) return new UserError('GitHub refused the token.');
  if (status === 404)
    return new UserError(`GitHub has no ${what}. A private repository needs githubToken or GITHUB_TOKEN.`);
  return new UserError(`GitHub answered with status ${status} for ${what}.`);
}

class Repository {
  private readonly base: string;
  private readonly headers: Record<string, string>;

  constructor(
    private readonly source: SourceOf<'github'>,
    private readonly context: SourceContext,
  ) {
    const { variables } = context.config;
    const name = variables.expand(source.repository);
    if (!/^[\w-]+\/(?!\.+$)[\w.-]+$/.test(name))
      throw new UserError(`The repository "${name}" is not of the form owner/name.`);
    const given = source.githubToken && variables.expand(source.githubToken);
    const token = (given && !/^(\$\{|\{\{)/.test(given) ? given : variables.get('GITHUB_TOKEN'))?.trim();
    this.base = `${(variables.get('GITHUB_API_URL') ?? 'https://api.github.com').replace(/\/$/, '')}/repos/${name}/git`;
    this.headers = { 'x-github-api-version': '2022-11-28', ...(token && { authorization: `Bearer ${token}` }) };
  }

  /** Every item below a tree that `enters` leads to. A tree too large for one reply is walked a level at a time. */
  async items(tree: string, prefix: string, enters: (folder: string) => boolean): Promise<TreeItem[]> {
    const list = async (query: string): Promise<{ tree: TreeItem[]; truncated: boolean }> => {
      const what = `${this.source.repository} with a branch ${this.source.branch}`;
      const response = await this.get(`trees/${encodeURIComponent(tree)}${query}`, 'application/vnd.github+json', what);
      try {
        return treeSchema.parse(JSON.parse(textOf(response)));
      } catch {
        throw new UserError('GitHub did not answer with a tree.');
      }
    };
    const whole = await list('?recursive=1');
    const level = whole.truncated ? await list('') : whole;
    if (level.truncated) this.context.omit(`GitHub lists only part of ${prefix || 'the top folder'}.`);
    const items = level.tree.map((item) => ({ ...item, path: prefix + item.path }));
    const below: TreeItem[][] = [];
    for (const { type, sha, path } of whole.truncated ? items : []) {
      if (type === 'tree' && enters(`${path}/`)) below.push(await this.items(sha, `${path}/`, enters));
    }
    return [items, ...below].flat();
  }

  async bytes({ sha, path }: TreeItem): Promise<Buffer> {
    return (await this.get(`blobs/${encodeURIComponent(sha)}`, 'application/vnd.github.raw+json', path)).bytes;
  }

  private async get(path: string, accept: string, what: string): Promise<HttpResponse> {
    const response = await httpRequest({
      url: `${this.base}/${path}`,
      headers: { ...this.headers, accept },
      signal: this.context.signal,
    });
    if (!response.ok) throw failureOf(response, what);
    return response;
  }
}

export async function renderGithub(source: SourceOf<'github'>, context: SourceContext): Promise<string[]> {
  const { config, modifiers, signal } = context;
  requireNetwork(config);
  const repository = new Repository(source, context);
  const filter = fileFilter(source);
  const named = source.sourcePaths.map((path) => config.variables.expand(path).replace(/^\.?\/|^\.$|\/$/g, ''));
  const prefixes = named.map((path) => path && `${path}/`);
  const enters = (folder: string): boolean =>
    prefixes.some((prefix) => prefix.startsWith(folder) || folder.startsWith(prefix));
  const items = await repository.items(config.variables.expand(source.branch), '', enters);

  const missing = named.filter((path) => path !== '' && !items.some((item) => item.path === path));
  if (missing.length > 0) context.omit(`${source.repository} has no ${listSome(missing)}.`);
  const takes = (path: string): boolean =>
    named.includes(path) ||
    prefixes.some((prefix) => path.startsWith(prefix) && filter.takesPath(path.slice(prefix.length)));
  const blobs = selectByPath(
    items.filter(({ type, mode }) => type === 'blob' && mode !== LINK_MODE),
    'A pattern of the source',
    takes,
  );
  const hidden = config.exclusions.hides(blobs.map(({ path }) => `${config.root}/${path}`));
  const wanted = blobs.filter((_, at) => !hidden[at]).sort((a, b) => (a.path < b.path ? -1 : 1));
  if (wanted.length > MAX_FILES) throw new UserError(`It takes ${wanted.length} files, and the limit is ${MAX_FILES}.`);

  const texts = new Map<string, string | undefined>();
  const doubts = new Map<string, string | undefined>();
  await inParallel(wanted, 4, async (item) => {
    const bytes = await repository.bytes(item);
    const rules = { ...(!named.includes(item.path) && filter), modifiers, paths: [item.path] };
    if (isBinary(bytes)) return context.omit(`${item.path} is binary.`);
    const decoded = decode(bytes);
    doubts.set(item.path, doubtAbout(item.path, bytes, decoded));
    texts.set(item.path, (await modified([decoded.text], rules, signal))[0]);
  });
  const files = wanted.filter(({ path }) => texts.get(path) !== undefined);
  const tree = source.showTreeView && files.length > 0 ? [fenced(`// Structure of documents\n${treeView(files)}`)] : [];
  const blocks = files.map(({ path }) => fileBlock(path, texts.get(path) as string, doubts.get(path)));
  return [`Repository: ${source.repository}, branch ${source.branch}`, ...tree, ...blocks];
}
