// @ts-expect-error Its types are declared under the package's former name.
import { createDocument } from '@mixmark-io/domino';
import TurndownService from 'turndown';
import { UserError } from '../../base/errors.ts';
import { requireNetwork } from '../access.ts';
import { download, textOf } from '../http.ts';
import type { SourceOf } from '../schema.ts';
import { modified } from './modifiers.ts';
import type { SourceContext } from './source.ts';

function selectedHtml(html: string, selector: string): string {
  let parts: { outerHTML: string }[];
  try {
    parts = Array.from(createDocument(html).querySelectorAll(selector));
  } catch {
    throw new UserError(`"${selector}" is not a CSS selector.`);
  }
  if (parts.length === 0) throw new UserError(`Nothing in it matches "${selector}".`);
  return parts.map((part) => part.outerHTML).join('\n');
}

async function pageText(
  url: string,
  source: SourceOf<'url'>,
  { config: { variables }, signal }: SourceContext,
): Promise<string> {
  const response = await download({ url: variables.expand(url), headers: variables.expandAll(source.headers), signal });
  const text = textOf(response);
  const type = response.headers.get('content-type');
  if (!(type ? /html/i.test(type) : /^\s*<(!doctype )?html/i.test(text))) return text;
  const converter = new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced' }).remove([
    'script',
    'style',
    'noscript',
    'title',
  ]);
  // Backslashes before `_` and `*` would hide a keyword from the sanitizer.
  converter.escape = (plain) => plain;
  return converter.turndown(source.selector ? selectedHtml(text, source.selector) : text);
}

export async function renderPages(source: SourceOf<'url'>, context: SourceContext): Promise<string[]> {
  requireNetwork(context.config);
  const page = async (url: string): Promise<string[]> => {
    try {
      const [text = ''] = await modified([await pageText(url, source, context)], context, context.signal);
      // The URL is shown as written, since its variables may be secrets.
      return [`// URL: ${url}\n${text.trim()}\n// END OF URL: ${url}`];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      context.omit(`${url}: ${error.message}`);
      return [];
    }
  };
  return (await Promise.all(source.urls.map(page))).flat();
}
