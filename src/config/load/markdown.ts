import { basename, extname } from 'node:path';
import { isRecord, type Parsed } from '../../base/json.ts';
import { parseYaml } from './parse-yaml.ts';

const FRONT_MATTER = /^(---[ \t]*\n(?:.*\n)*?)---[ \t]*(?:\n|$)/;

/** Reads a Markdown file as a config that holds one prompt or one document. */
export function parseMarkdown(path: string, text: string): Parsed {
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  const front = parseYaml(yaml).value;
  const meta = isRecord(front) ? front : {};
  const body = text.slice(whole.length).trim();
  const id =
    meta.id ??
    basename(path, extname(path))
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '');
  const description = meta.description ?? meta.title ?? /^#+[ \t]+(.+)/.exec(body)?.[1] ?? id;
  const { role, schema, tags, overwrite, modifiers } = meta;

  const looksLikePrompt =
    meta.type !== 'resource' && ['model', 'role', 'messages', 'schema'].some((key) => key in meta);
  const prompt = { id, description, type: meta.promptType, schema, tags, messages: [{ role, content: body }] };
  const sources = meta.sources ?? [{ type: 'text', content: body }];
  const document = { description, outputPath: meta.outputPath ?? `docs/${id}.md`, overwrite, tags, modifiers, sources };
  const value = meta.type === 'prompt' || looksLikePrompt ? { prompts: [prompt] } : { documents: [document] };
  return { value, offsetOf: () => 0 };
}
