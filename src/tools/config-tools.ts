/** The tools that a config defines, and the two that serve its documents. */

import * as z from 'zod';
import { UserError } from '../base/errors.ts';
import { fullest, startOf } from '../base/reply-size.ts';
import { requireDocument, resourceOf } from '../config/documents/resources.ts';
import type { Config, ConfigTool } from '../config/model.ts';
import { publishedSchema } from '../config/tools/bindings.ts';
import { groupOffBy } from '../config/variables.ts';
import { type ArgumentsSchema, coerced, givenArguments } from './arguments.ts';
import { PageMemory } from './caller.ts';
import { defineListTool } from './list-tool.ts';
import { remarksOf } from './remarks.ts';
import { defineTool, type Tool } from './tool.ts';

const context = defineListTool({
  name: 'context',
  group: 'config',
  description: "The documents that the project's context.yaml defines. Read one with context-get.",
  input: {},
  pageSize: 200,
  async list(_args, { config }, page) {
    const rows = [...config.documents.values()].map((document) => ({
      path: document.outputPath,
      ...resourceOf(document, config),
    }));
    return { rows: rows.slice(page.offset, page.end), total: rows.length };
  },
  line: ({ path, description }) => `${path}: ${description.replace(/\s+/g, ' ').trim()}`,
});

/** The end of each page that was given out, by document and offset, to tell whether the next still joins it. */
const pageStarts = new PageMemory<string>(1000);
const SEAM = 100;

const contextGet = defineTool(
  {
    name: 'context-get',
    group: 'config',
    description: 'A document of the project, built from its sources as they are now.',
    input: {
      path: z.string().describe('As context lists it'),
      offset: z.int().min(0).default(0).describe('In characters, for the rest of a long one'),
    },
  },
  async ({ path, offset }, call) => {
    const { workspace, config, request, caller } = call;
    request.activity = () => `Building ${path}`;
    const document = requireDocument(config, path);
    const { text, omissions } = await workspace.render(document, request.signal);
    const before = text.slice(offset - SEAM, offset);
    if (offset > 0 && (pageStarts.get(caller, `${document.outputPath} ${offset}`) ?? before) !== before) {
      throw new UserError('The document has shifted since the last page was read. Begin again at offset 0.');
    }
    const rest = text.slice(offset);
    const { above, data } = remarksOf({ gaps: omissions.map((message) => ({ code: 'unreadable', message })) });
    const reply = fullest(Math.min(rest.length, call.replyLimit), call, (length) => {
      const most = startOf(rest, length);
      const page = most.length === rest.length ? most : most.slice(0, most.lastIndexOf('\n') + 1 || undefined);
      const next = page.length < rest.length ? offset + page.length : null;
      const shown = page.toWellFormed();
      return {
        text: [
          ...above,
          next === null
            ? shown
            : `${shown.replace(/\n?$/, '\n')}[${text.length - next} characters left; next page: offset=${next}]`,
        ].join('\n'),
        data: { text: shown, next_offset: next, ...data },
      };
    });
    const next = reply.data.next_offset;
    if (next !== null)
      pageStarts.set(caller, `${document.outputPath} ${next}`, structuredClone(text.slice(next - SEAM, next)));
    return reply;
  },
);

export const DOCUMENT_TOOLS = [context, contextGet];

export function offersDocumentTools({ documents, variables }: Config): boolean {
  return documents.size > 0 && !groupOffBy('MCP_CONTEXT_OPERATIONS', (name) => variables.setting(name));
}

export function configuredTool(tool: ConfigTool): Tool {
  const onlyReads = tool.type === 'http' && tool.requests.every(({ method }) => /^(GET|HEAD|OPTIONS)$/.test(method));
  return {
    name: tool.id,
    group: 'config',
    description: tool.description,
    annotations: { readOnlyHint: onlyReads, openWorldHint: true },
    inputSchema: () => publishedSchema(tool.schema) as ArgumentsSchema,
    async call(args, { workspace, config, request, replyLimit, sendsData }) {
      const { callConfigTool } = await import('../config/tools/call.ts');
      const report = (activity: string): void => {
        request.activity = () => activity;
      };
      const rootPaths = workspace.roots.map(({ path }) => path);
      return callConfigTool(tool, config, {
        given: givenArguments(args),
        coerce: coerced,
        rootPaths,
        signal: request.signal,
        replyLimit,
        sendsData,
        report,
      });
    },
  };
}
