import type { Task } from '../../base/workers.ts';

async function selectedHtml(html: string, selector: string): Promise<string> {
  // @ts-expect-error Its types are declared under the package's former name.
  const { default: domino } = await import('@mixmark-io/domino');
  let parts: { outerHTML: string }[];
  try {
    parts = Array.from(domino.createDocument(html).querySelectorAll(selector));
  } catch {
    throw new Error(`"${selector}" is not a CSS selector.`);
  }
  if (parts.length === 0) throw new Error(`Nothing in it matches "${selector}".`);
  return parts.map((part) => part.outerHTML).join('\n');
}

export const markdownTask: Task<{ html: string; selector: string | undefined }, string> = {
  name: 'markdown',
  async run({ html, selector }) {
    const { default: TurndownService } = await import('turndown');
    const converter = new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced' });
    converter.remove(['script', 'style', 'noscript', 'title']);
    // Backslashes before `_` and `*` would hide a keyword from the sanitizer.
    converter.escape = (plain) => plain;
    return converter.turndown(selector ? await selectedHtml(html, selector) : html);
  },
};
