import { UserError } from '../../base/errors.ts';
import type { Document } from '../model.ts';
import type { Source } from '../schema.ts';
import { renderDiff } from './git-diff.ts';
import { renderGithub } from './github.ts';
import { renderFiles, renderTree } from './local-files.ts';
import { modified } from './modifiers.ts';
import type { SourceContext } from './source.ts';
import { renderPages } from './web-pages.ts';

export interface Rendered {
  text: string;
  /** What is missing from it. The text says so too, in place. */
  omissions: string[];
  /** Whether a whole source is among that. */
  hasFailures: boolean;
}

async function blocksOf(source: Source, context: SourceContext): Promise<string[]> {
  switch (source.type) {
    case 'file':
      return renderFiles(source, context);
    case 'tree':
      return renderTree(source, context);
    case 'git_diff':
      return renderDiff(source, context);
    case 'github':
      return renderGithub(source, context);
    case 'url':
      return renderPages(source, context);
    case 'text': {
      const [text = ''] = await modified([context.config.variables.expand(source.content)], context, context.signal);
      const tag = source.tag.trim();
      return [tag ? `<${tag}>\n${text.trimEnd()}\n</${tag}>` : text.trimEnd(), '-'.repeat(60)];
    }
  }
}

/** Builds a document from its sources as they are now. A source that fails is named in its place. */
export async function renderDocument(
  document: Document,
  shared: Pick<SourceContext, 'config' | 'host' | 'signal' | 'outputs'>,
): Promise<Rendered> {
  const { outputPath, failure, folder } = document;
  shared.config.exclusions.requireKnown();
  if (failure) throw new UserError(`The document ${outputPath} is withheld, so that nothing leaks. ${failure}`);
  const tags = new Set([...document.tags, ...document.sources.flatMap(({ source }) => source.tags)]);
  const omissions = [...document.omissions];
  const noteOf = (message: string): string => `> Left out: ${message}`;
  const parts = [
    [`# ${shared.config.variables.expand(document.description)}`],
    tags.size > 0 ? [`<DOCUMENT_TAGS>${[...tags].join(', ')}</DOCUMENT_TAGS>`] : [],
    omissions.map(noteOf),
  ];
  let hasFailures = false;
  for (const { source, modifiers } of document.sources) {
    const { description, type } = source;
    const from = omissions.length;
    if (description)
      parts.push([`_SOURCE: ${description}_`, ...(type === 'file' || type === 'tree' ? [`## ${description}`] : [])]);
    try {
      parts.push(await blocksOf(source, { ...shared, folder, modifiers, omit: (message) => omissions.push(message) }));
    } catch (error) {
      shared.signal?.throwIfAborted();
      if (!(error instanceof UserError)) throw error;
      omissions.push(`A ${type} source failed. ${error.message}`);
      hasFailures = true;
    }
    parts.push(omissions.slice(from).map(noteOf));
  }
  return { text: `${parts.flat().join('\n\n')}\n`, omissions, hasFailures };
}
