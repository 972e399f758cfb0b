/** Paging, the size limit and the notes, once for every tool that returns a list. */

import * as z from 'zod';
import type { Gap } from '../base/gaps.ts';
import { fullest, type ReplyLimits } from '../base/reply-size.ts';
import { type Completeness, remarksOf } from './remarks.ts';
import { type Arguments, type Call, defineTool, type Reply, type Tool, type ToolDeclaration } from './tool.ts';

export interface Page {
  offset: number;
  /** One past the last row that is wanted. */
  end: number;
}

export interface Listing<Row> {
  /** The rows of the page. */
  rows: Row[];
  /** Null where counting stopped after the page. */
  total: number | null;
  notes?: string[];
  /** What should have been searched and was not. */
  gaps?: Iterable<Gap>;
  /** Stands in for the rows, of which there are then none, and no pages. */
  summary?: string;
  /** Further fields of the typed data. */
  fields?: object;
}

export interface ListData<Row> extends Completeness {
  results: Row[];
  returned: number;
  total_found: number | null;
  next_offset: number | null;
}

interface ListDeclaration<Shape extends z.ZodRawShape, Row> extends ToolDeclaration<Shape> {
  pageSize: number;
  /** What an empty list says. */
  nothing?: string;
  list(args: Arguments<Shape>, call: Call, page: Page): Promise<Listing<Row>>;
  /** A row's text. With the row before it, it can begin a group. */
  line(row: Row, previous: Row | undefined): string;
}

function reply<Row>(
  { rows, total, notes, gaps, fields, summary }: Listing<Row>,
  { line, nothing = 'No matches' }: Pick<ListDeclaration<z.ZodRawShape, Row>, 'line' | 'nothing'>,
  offset: number,
  limits: ReplyLimits,
): Reply {
  const { above, below, data: completeness } = remarksOf({ gaps, notes });
  const texts: string[] = [];
  for (let length = 0; texts.length < rows.length && length <= limits.replyLimit; ) {
    texts.push(line(rows[texts.length], rows[texts.length - 1]));
    length += texts[texts.length - 1].length;
  }
  return fullest(texts.length, limits, (returned) => {
    const lines = above.concat(texts.slice(0, returned));
    const next = !summary && (total === null || offset + returned < total) ? offset + returned : null;
    if (total === 0) lines.push(`[${nothing}${completeness.complete ? '' : ' in what could be looked at'}]`);
    else if (summary) lines.push(summary);
    else if (returned === 0 && next === null) lines.push(`[Offset ${offset} is past the last of ${total} results]`);
    lines.push(...below);
    if (next !== null) {
      const shown =
        total === null
          ? `${returned} shown, and there are more`
          : `${returned} of ${total} shown, ${total - next} left`;
      lines.push(returned === 0 ? `[${shown}; raise max_results]` : `[${shown}; next page: offset=${next}]`);
    }
    const data: ListData<Row> = {
      results: returned < rows.length ? rows.slice(0, returned) : rows,
      returned,
      total_found: total,
      next_offset: next,
      ...completeness,
    };
    return { text: lines.join('\n'), data: { ...data, ...fields } };
  });
}

export function defineListTool<Shape extends z.ZodRawShape, Row>(declaration: ListDeclaration<Shape, Row>): Tool {
  const { name, group, description, pageSize } = declaration;
  const paging = { max_results: z.int().min(0).default(pageSize), offset: z.int().min(0).default(0) };
  return defineTool({ name, group, description, input: { ...declaration.input, ...paging } }, async (args, call) => {
    const { max_results, offset } = args as Arguments<typeof paging>;
    // No row takes less than a character and a line break.
    const end = offset + Math.min(max_results, Math.floor(call.replyLimit / 2));
    const listing = await declaration.list(args as Arguments<Shape>, call, { offset, end });
    return reply(listing, declaration, offset, call);
  });
}
