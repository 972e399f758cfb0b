/** Documents as resources, under CTX's URIs. */
import { unescape as percentDecoded } from 'node:querystring';
import { UserError } from '../../base/errors.ts';
import { didYouMean } from '../../base/text.ts';
import type { Config, Document } from '../model.ts';

const PREFIX = 'ctx://document/';

export interface DocumentResource {
  uri: string;
  name: string;
  description: string;
}

export function resourceOf(
  { outputPath, description: written, tags }: Document,
  { variables }: Config,
): DocumentResource {
  const description = variables.expand(written);
  const parts: Record<string, string> = { path: outputPath, description, tags: tags.join(', ') };
  const format = variables.setting('MCP_DOCUMENT_NAME_FORMAT') ?? '[{path}] {description}';
  return {
    uri: PREFIX + outputPath,
    name: format.replace(/\{(path|description|tags)\}/g, (_, key) => parts[key]),
    description: tags.length > 0 ? `${description}. Tags: ${parts.tags}` : description,
  };
}

/** Takes an `outputPath` or a URI, which a client may have percent-encoded. */
export function findDocument({ documents }: Config, pathOrUri: string): Document | undefined {
  const path = pathOrUri.trim().replace(PREFIX, '');
  return documents.get(path) ?? documents.get(percentDecoded(path));
}

export function requireDocument(config: Config, pathOrUri: string): Document {
  const document = findDocument(config, pathOrUri);
  if (document) return document;
  config.exclusions.requireKnown();
  throw new UserError(
    `There is no document "${pathOrUri}".${didYouMean(pathOrUri.replace(PREFIX, ''), config.documents.keys())}`,
  );
}
