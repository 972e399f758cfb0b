import { resolve } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { isRecord } from '../../base/json.ts';
import { didYouMean } from '../../base/text.ts';
import type { Exclusions } from '../../policy/exclusions.ts';
import { isUrl } from '../http.ts';
import type { ConfigTool, Prompt } from '../model.ts';
import { brokenExtension } from '../prompts.ts';
import { type HttpTool, promptSchema, type RunTool, toolSchema } from '../schema.ts';
import { checkArgumentsSchema } from '../tools/validation.ts';
import type { Variables } from '../variables.ts';
import type { ConfigNode } from './config-node.ts';
import type { Entries, Importer } from './imports.ts';
import { folderOf, type Reader } from './reader.ts';

const PROMPT_FILE_TTL = 300;

/** Builds the items of one kind. The last with an id wins, and one that is bad now keeps its last good version. */
export async function collect<Entry, Item>(
  entries: Entry[],
  earlier: ReadonlyMap<string, Item>,
  idOf: (entry: Entry) => string,
  build: (entry: Entry, id: string) => Promise<Item | 'left-out' | undefined>,
): Promise<Map<string, Item>> {
  const items = new Map<string, Item>();
  for (const entry of entries) {
    const id = idOf(entry);
    const item = (await build(entry, id)) ?? earlier.get(id);
    if (item !== undefined && item !== 'left-out') items.set(id, item);
  }
  return items;
}

/** The entry with its `type` in lower case, for the schema to choose by. */
export function withPlainType(place: ConfigNode): ConfigNode {
  const type = place.at('type').word.toLowerCase();
  return type && isRecord(place.value) ? place.holding({ ...place.value, type }) : place;
}

/** Reports a placeholder that is nearly an argument's name. In a `when` it could drop a flag unseen, so the tool fails. */
function checkPlaceholders(tool: HttpTool | RunTool, place: ConfigNode, variables: Variables): boolean {
  const declared = Object.keys(tool.schema.properties);
  let isSound = true;
  for (const [, when, name] of JSON.stringify(tool).matchAll(/("when":")?\{\{ *([\w-]+) *\}\}/g)) {
    const isKnown =
      declared.includes(name) || variables.sources.declared.has(name) || variables.outside(name) !== undefined;
    const meant = !isKnown && !tool.schema.allowAny && !tool.schema.flexibleArg && didYouMean(name, declared);
    if (meant) place.report(`tool "${tool.id}": {{${name}}} is no argument.${meant}`, when ? 'error' : 'warning');
    isSound &&= !(meant && when);
  }
  return isSound;
}

export function buildTools(
  entries: ConfigNode[],
  earlier: ReadonlyMap<string, ConfigTool>,
  builtIn: readonly string[],
  variables: Variables,
): Promise<Map<string, ConfigTool>> {
  return collect(
    entries,
    earlier,
    (place) => place.at('id').word,
    async (written, id) => {
      const place = withPlainType(written).asEntry('tool');
      const subject = `tool "${id}"`;
      const obstacle = builtIn.includes(id)
        ? 'a built-in tool has this name, and stays. Choose another id.'
        : place.at('type').word === 'rag' && 'rag tools are not supported.';
      if (obstacle) {
        place.report(`${subject}: ${obstacle}`);
        return 'left-out';
      }
      const tool = place.read(toolSchema, subject);
      const isSound = tool && (await place.at('schema').attempt(subject, () => checkArgumentsSchema(tool.schema)));
      return isSound && checkPlaceholders(tool, place, variables) ? { ...tool, folder: folderOf(place) } : undefined;
    },
  );
}

export interface PromptContext {
  reader: Reader;
  importer: Importer;
  variables: Variables;
  exclusions: Exclusions;
}

/** The prompt's file may not be given out, so neither may a last good version that holds its text. */
class WithheldFile extends UserError {}

/** Undefined while it is being fetched. */
async function messageFile(
  place: ConfigNode,
  file: string,
  isRemote: boolean,
  context: PromptContext,
): Promise<string | undefined> {
  const { reader, importer, variables, exclusions } = context;
  const target = isRemote ? file : variables.expand(file);
  if (isUrl(target)) return importer.fetched(place, target, {}, PROMPT_FILE_TTL).text;
  if (isRemote) throw new UserError('A prompt from a URL may not read local files.');
  const path = resolve(reader.reach.root, target);
  const text = await reader.text(path);
  if (exclusions.refusal) throw new WithheldFile(exclusions.refusal);
  if (exclusions.hidesFile(path)) throw new WithheldFile(`${path} is hidden by the config's exclude.`);
  if (!text?.trim()) throw new UserError(`${path} ${text === undefined ? 'does not exist' : 'is empty'}.`);
  return text;
}

export async function buildPrompts(
  entries: Entries['prompts'],
  earlier: ReadonlyMap<string, Prompt>,
  context: PromptContext,
): Promise<Map<string, Prompt>> {
  const places = new Map<string, ConfigNode>();
  const prompts = await collect(
    entries,
    earlier,
    ({ place }) => place.at('id').word,
    async ({ place: written, isRemote }, id) => {
      const place = written.asEntry('prompt');
      places.set(id, place);
      const prompt = place.read(promptSchema, `prompt "${id}"`);
      if (!prompt) return undefined;
      const messages: Prompt['messages'] = [];
      let isForeign = isRemote;
      let isWithheld = false;
      for (const [index, { role, content, file = '' }] of prompt.messages.entries()) {
        const at = place.at('messages', index, 'file');
        const read = (): Promise<string | undefined> =>
          messageFile(at, file, isRemote, context).catch((error) => {
            isWithheld ||= error instanceof WithheldFile;
            throw error;
          });
        const text = content ?? (await at.attempt(`prompt "${id}"`, read));
        if (isWithheld) return 'left-out';
        if (text !== undefined) messages.push({ role, content: text });
        isForeign ||= content === undefined && isUrl(context.variables.expandSettled(file));
      }
      return messages.length === prompt.messages.length ? { ...prompt, messages, isRemote: isForeign } : undefined;
    },
  );

  const broken = [...prompts].map(([id, prompt]) => ({ id, reason: brokenExtension(prompt, prompts) }));
  for (const { id, reason } of broken.filter((found) => found.reason)) {
    places.get(id)?.at('extend').report(`prompt "${id}": ${reason}`);
    const lastGood = earlier.get(id);
    if (lastGood) prompts.set(id, lastGood);
    else prompts.delete(id);
  }
  return prompts;
}
