import { posix } from 'node:path';
import { isRecord } from '../../base/json.ts';
import { didYouMean, nearest } from '../../base/text.ts';
import { fileFilter } from '../documents/filters.ts';
import { MODIFIER_NAMES, type Modifier, UNSUPPORTED_MODIFIERS } from '../documents/modifiers.ts';
import { checkOutputPath } from '../documents/output-path.ts';
import { compileSanitizer } from '../documents/sanitizer.ts';
import type { Document } from '../model.ts';
import { documentSchema, phpFilterOptions, SOURCE_SCHEMAS, sanitizerOptions, sourceSchema } from '../schema.ts';
import type { ConfigNode } from './config-node.ts';
import type { Entries } from './imports.ts';
import { folderOf } from './reader.ts';
import { collect, withPlainType } from './tools-and-prompts.ts';

const UNSUPPORTED_SOURCES = ['docs', 'gitlab', 'composer', 'mcp'];
const headerSchema = documentSchema.omit({ sources: true, modifiers: true });

class DocumentBuilder {
  readonly omissions = new Set<string>();
  failure: string | undefined;

  constructor(
    private readonly subject: string,
    /** The maps under `settings.modifiers`, nearest first. */
    private readonly aliases: ConfigNode[],
  ) {}

  async sources(document: ConfigNode): Promise<Document['sources'] | undefined> {
    const shared = await this.modifiers(document);
    const sources: Document['sources'] = [];
    let isSound = Array.isArray(document.at('sources').value ?? []);
    for (const place of document.at('sources').items().map(withPlainType)) {
      const type = place.at('type').word;
      if (type && !Object.hasOwn(SOURCE_SCHEMAS, type)) {
        const why = UNSUPPORTED_SOURCES.includes(type) ? 'is not supported' : 'is not known';
        this.omit(
          place.at('type'),
          `The source type "${type}" ${why}, so that source is left out.${didYouMean(type, Object.keys(SOURCE_SCHEMAS))}`,
        );
        continue;
      }
      const modifiers = [...shared, ...(await this.modifiers(place))];
      const source = place
        .holding(isRecord(place.value) ? { ...place.value, modifiers: [] } : place.value)
        .read(sourceSchema, this.subject);
      const hasSoundFilters =
        source && (!('path' in source) || (await place.attempt(this.subject, () => fileFilter(source))));
      if (source && hasSoundFilters) sources.push({ source, modifiers });
      else isSound = false;
    }
    return isSound ? sources : undefined;
  }

  private omit(place: ConfigNode, message: string): void {
    place.report(`${this.subject}: ${message}`);
    this.omissions.add(message);
  }

  /** Any doubt about a modifier fails the document: it may be the one that keeps a secret out. */
  private fail(place: ConfigNode, message: string): undefined {
    place.report(`${this.subject}: ${message} The document is withheld until this is mended.`);
    this.failure ??= message;
  }

  private async modifiers(owner: ConfigNode): Promise<Modifier[]> {
    for (const key of isRecord(owner.value) ? Object.keys(owner.value) : []) {
      const isSlip = key !== 'modifiers' && nearest(key, ['modifiers', 'sanitizer']);
      if (isSlip) this.fail(owner.at(key), `The key "${key}" has no effect; modifiers go in a list under "modifiers".`);
    }
    const list = owner.at('modifiers');
    const modifiers: Modifier[] = [];
    for (const item of Array.isArray(list.value ?? []) ? list.items() : [list]) {
      const alias = this.aliases.map((map) => map.at(item.word)).find(({ value }) => value !== undefined);
      const modifier = await this.modifier(alias ?? item);
      if (modifier) modifiers.push(modifier);
    }
    return modifiers;
  }

  private async modifier(place: ConfigNode): Promise<Modifier | undefined> {
    const name = (place.word || place.at('name').word).toLowerCase();
    if (UNSUPPORTED_MODIFIERS.includes(name)) {
      this.omit(place, `The modifier "${name}" is not supported, so files are shown whole.`);
      return undefined;
    }
    if (name === 'signatures' || name === 'php-signature') return { name };
    const written = place.at('options').holding(place.at('options').value ?? {});
    if (name === 'php-content-filter') {
      const filter = written.read(phpFilterOptions, this.subject);
      return filter ? { name, filter } : this.fail(place, 'Its php-content-filter is invalid.');
    }
    if (name !== 'sanitizer') {
      const aliases = this.aliases.flatMap(({ value }) => (isRecord(value) ? Object.keys(value) : []));
      return this.fail(
        place,
        `The modifier "${name}" is not known.${didYouMean(name, [...MODIFIER_NAMES, ...aliases])}`,
      );
    }
    const options = written.read(sanitizerOptions, this.subject);
    const isSound = options && (await place.attempt(this.subject, () => compileSanitizer(options.rules)));
    return isSound ? { name, rules: options.rules } : this.fail(place, 'Its sanitizer is invalid.');
  }
}

export function buildDocuments(
  entries: Entries['documents'],
  earlier: ReadonlyMap<string, Document>,
  rootFiles: ConfigNode[],
): Promise<Map<string, Document>> {
  const pathOf = ({ place, prefix }: Entries['documents'][number]): string =>
    prefix ? posix.join(prefix, place.at('outputPath').word) : place.at('outputPath').word;
  return collect(entries, earlier, pathOf, async ({ place }, outputPath) => {
    const subject = `document "${outputPath}"`;
    const aliases = [place.top(), ...rootFiles].map((file) => file.at('settings', 'modifiers'));
    const builder = new DocumentBuilder(subject, aliases);
    const header = place.read(headerSchema, subject);
    const sources = await builder.sources(place);
    const isPlaced = header && (await place.at('outputPath').attempt(subject, () => checkOutputPath(outputPath)));
    const { omissions, failure } = builder;
    if (isPlaced && sources)
      return { ...header, outputPath, folder: folderOf(place), sources, omissions: [...omissions], failure };
    const lastGood = earlier.get(outputPath);
    return lastGood && { ...lastGood, failure: failure ?? lastGood.failure };
  });
}
