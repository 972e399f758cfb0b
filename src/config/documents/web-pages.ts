import { messageOf, UserError } from '../../base/errors.ts';
import { runTask, TaskTimeout } from '../../base/workers.ts';
import { requireNetwork } from '../access.ts';
import { download, textOf } from '../http.ts';
import type { SourceOf } from '../schema.ts';
import { markdownTask } from './markdown-task.ts';
import { modified } from './modifiers.ts';
import type { SourceContext } from './source.ts';

const CONVERSION_LIMIT_MS = 20_000;

async function pageText(
  url: string,
  source: SourceOf<'url'>,
  { config: { variables }, signal }: SourceContext,
): Promise<string> {
  const response = await download({ url: variables.expand(url), headers: variables.expandAll(source.headers), signal });
  const text = textOf(response);
  const type = response.headers.get('content-type');
  if (!(type ? /html/i.test(type) : /^\s*<(!doctype )?html/i.test(text))) return text;
  const job = { html: text, selector: source.selector };
  return runTask(markdownTask, job, { signal, timeoutMs: CONVERSION_LIMIT_MS }).catch((error) => {
    throw new UserError(error instanceof TaskTimeout ? 'Reducing its HTML to text took too long.' : messageOf(error));
  });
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
