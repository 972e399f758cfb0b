/** Follows `import`, and gathers the entries of all files in the order in which they override each other. */

import { posix, resolve } from 'node:path';
import picomatch from 'picomatch';
import { UserError } from '../../base/errors.ts';
import { wildcardSource } from '../../base/glob.ts';
import { isRecord, parseJson } from '../../base/json.ts';
import { withSlashes } from '../../base/paths.ts';
import type { Exclusions } from '../../policy/exclusions.ts';
import { requireNetwork, resolveNamed } from '../access.ts';
import type { RemoteFiles } from '../remote-files.ts';
import { configJsonSchema, type ImportDefinition, importSchema, promptSchema, variableSchema } from '../schema.ts';
import type { Variables } from '../variables.ts';
import type { ConfigNode } from './config-node.ts';
import { parseMarkdown } from './markdown.ts';
import { reportNearMisses } from './near-misses.ts';
import { parseYaml } from './parse-yaml.ts';
import { folderOf, type Reader } from './reader.ts';

const MAX_DEPTH = 16;
const MARKDOWN = /\.(md|markdown)$/i;

/** Entries as written, not yet validated. */
export interface Entries {
  tools: ConfigNode[];
  prompts: { place: ConfigNode; isRemote: boolean }[];
  documents: { place: ConfigNode; prefix: string }[];
}

export function noEntries(): Entries {
  return { tools: [], prompts: [], documents: [] };
}

export function joined(parts: Entries[]): Entries {
  return {
    tools: parts.flatMap((part) => part.tools),
    prompts: parts.flatMap((part) => part.prompts),
    documents: parts.flatMap((part) => part.documents),
  };
}

function passesFilter(place: ConfigNode, filter: NonNullable<ImportDefinition['filter']>): boolean {
  const { ids, tags, match } = filter;
  const own = promptSchema.shape.tags.safeParse(place.at('tags').value).data ?? [];
  const has = (tag: string): boolean => own.includes(tag);
  const isIncluded =
    tags.include.length === 0 || (tags.match === 'all' ? tags.include.every(has) : tags.include.some(has));
  const tests = [
    ...(ids.length > 0 ? [ids.includes(place.at('id').word)] : []),
    ...(tags.include.length + tags.exclude.length > 0 ? [isIncluded && !tags.exclude.some(has)] : []),
  ];
  return tests.length === 0 || (match === 'all' ? tests.every(Boolean) : tests.some(Boolean));
}

function selected(entries: Entries, { docs, filter, pathPrefix = '' }: ImportDefinition): Entries {
  const wanted = docs?.map((pattern) => new RegExp(wildcardSource(pattern.replace(/\*+/g, '**')), 'u'));
  const documents = entries.documents
    .filter(
      ({ place, prefix }) =>
        wanted?.some((regex) => regex.test(posix.join(prefix, place.at('outputPath').word))) ?? true,
    )
    .map(({ place, prefix }) => ({ place, prefix: (pathPrefix && posix.join('.', pathPrefix, prefix)) || prefix }));
  return {
    ...entries,
    documents,
    prompts: entries.prompts.filter(({ place }) => !filter || passesFilter(place, filter)),
  };
}

function isWithheld(path: string, exclusions: Exclusions): boolean {
  return MARKDOWN.test(path) && (exclusions.fault !== undefined || exclusions.hidesFile(path));
}

/** An import may hide Markdown files that an earlier one has taken in. */
export function withoutHidden(entries: Entries, exclusions: Exclusions): Entries {
  const isShown = ({ place }: { place: ConfigNode }): boolean => !isWithheld(place.file.path, exclusions);
  return { ...entries, prompts: entries.prompts.filter(isShown), documents: entries.documents.filter(isShown) };
}

export class Importer {
  /** The real paths of the files that have been taken in. */
  readonly loaded = new Set<string>();
  /** The local config files that imports lead to, by path. */
  readonly imported = new Map<string, ConfigNode | 'broken'>();

  constructor(
    private readonly reader: Reader,
    private readonly remote: RemoteFiles,
    private readonly variables: Variables,
    /** The map behind `variables`. An importer's values win, so the first for each name stays. */
    private readonly declared: Map<string, string>,
    private readonly exclusions: Exclusions,
  ) {}

  /** A file's own entries, then those of its imports. `trail` holds the files that led to it. */
  async entriesOf(file: ConfigNode, trail: string[] = []): Promise<Entries> {
    const real = (await resolveNamed(file.file.path, this.reader.reach).catch(() => undefined)) ?? file.file.path;
    if (trail.includes(real)) throw new UserError(`The imports form a circle: ${[...trail, real].join(', ')}.`);
    if (trail.length > MAX_DEPTH) throw new UserError(`Imports nest more than ${MAX_DEPTH} deep.`);
    if (this.loaded.has(real)) return noEntries();
    this.loaded.add(real);
    reportNearMisses(file, configJsonSchema());
    this.declare(file.at('variables'));
    if (file.at('rag').value) file.at('rag').report('rag is not supported; this section is left out.', 'warning');
    if (trail.length > 0 && file.at('projects').value)
      file.at('projects').report('projects has no effect in an imported file.', 'warning');

    const parts = [ownEntries(file, false)];
    for (const item of file.at('import').items()) {
      const written = typeof item.value === 'string' ? item.holding({ path: item.value }) : item;
      const definition = written.read(importSchema, 'import');
      if (!definition) continue;
      const subject = `import of ${definition.path ?? definition.url}`;
      const entries = await item.attempt(subject, () => this.follow(item, definition, [...trail, real]));
      if (entries) parts.push(selected(entries, definition));
    }
    return joined(parts);
  }

  /** The text at a URL; undefined while it is on its way. A failure with an earlier text to fall back on is reported. */
  fetched(
    place: ConfigNode,
    url: string,
    headers: Record<string, string>,
    ttl: number,
  ): { text?: string; contentType?: string } {
    requireNetwork(this.reader.reach);
    const file = this.remote.get(url, headers, ttl);
    if (file.error && file.text === undefined) throw new UserError(file.error);
    if (file.error) place.report(`${file.error} The last version that was fetched stays in use.`);
    return file;
  }

  private declare(section: ConfigNode): void {
    if (!isRecord(section.value ?? {})) section.report('variables must be a map of names to values');
    for (const name of isRecord(section.value) ? Object.keys(section.value) : []) {
      const value = section
        .at(name)
        .holding(section.at(name).value ?? '')
        .read(variableSchema, `variable ${name}`);
      if (value !== undefined && !this.declared.has(name)) this.declared.set(name, value);
    }
  }

  private async follow(item: ConfigNode, definition: ImportDefinition, trail: string[]): Promise<Entries> {
    if (definition.type === 'url' || definition.path === undefined) return this.followUrl(item, definition);
    const { reader } = this;
    const written = withSlashes(this.variables.expand(definition.path));
    const path = resolve(folderOf(item), written);
    const isMarkdown = definition.format !== 'config';
    // A folder such as `[id]` is not meant as a glob.
    const exists = (await resolveNamed(path, reader.reach)) !== undefined;
    const isGlob = !exists && picomatch.scan(written).isGlob;
    if (!isGlob && !isMarkdown) return this.followFile(path, trail);
    if (!isGlob && !exists) {
      await reader.inputs.files.add(path);
      throw new UserError(`${path} does not exist.`);
    }

    const wanted = isMarkdown ? MARKDOWN : /\.(ya?ml|json|php)$/i;
    const matches = isGlob
      ? await reader.glob(written, folderOf(item))
      : wanted.test(path)
        ? [path]
        : await reader.glob('**/*', path);
    const parts: Entries[] = [];
    for (const match of matches.filter((name) => wanted.test(name) && name !== item.file.path)) {
      const follow = (): Promise<Entries> => (isMarkdown ? this.followMarkdown(match) : this.followFile(match, trail));
      parts.push((await item.attempt(`import of ${match}`, follow)) ?? noEntries());
    }
    return joined(parts);
  }

  private async followFile(path: string, trail: string[]): Promise<Entries> {
    const file = await this.reader.config(path);
    if (!file) throw new UserError(`${path} does not exist.`);
    this.imported.set(path, file);
    return file === 'broken' ? noEntries() : this.entriesOf(file, trail);
  }

  private async followMarkdown(path: string): Promise<Entries> {
    if (isWithheld(path, this.exclusions)) return noEntries();
    const text = await this.reader.text(path);
    const file = text === undefined ? 'broken' : this.reader.parse(path, text, () => parseMarkdown(path, text));
    return file === 'broken' ? noEntries() : ownEntries(file, false);
  }

  private followUrl(item: ConfigNode, { url = '', headers, ttl }: ImportDefinition): Entries {
    const { variables } = this;
    const { text, contentType } = this.fetched(item, variables.expand(url), variables.expandAll(headers), ttl);
    if (text === undefined) return noEntries();
    const isJson = /json/.test(contentType ?? '') || (!/ya?ml/.test(contentType ?? '') && /\.json($|\?)/i.test(url));
    const file = this.reader.parse(url, text, isJson ? parseJson : parseYaml);
    return file === 'broken' ? noEntries() : { ...noEntries(), prompts: ownEntries(file, true).prompts };
  }
}

function ownEntries(file: ConfigNode, isRemote: boolean): Entries {
  return {
    tools: file.at('tools').items(),
    prompts: file
      .at('prompts')
      .items()
      .map((place) => ({ place, isRemote })),
    documents: file
      .at('documents')
      .items()
      .map((place) => ({ place, prefix: '' })),
  };
}
