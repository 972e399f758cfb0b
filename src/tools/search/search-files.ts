import * as z from 'zod';
import { localTime } from '../../base/text.ts';
import { allOf, FILES } from '../../search/filters/filter.ts';
import { columnFilter } from '../../search/filters/metadata.ts';
import { orderBy, SORT_KEYS } from '../../search/order.ts';
import { compileQuery } from '../../search/query/compile.ts';
import { between } from '../../search/query/ranges.ts';
import { defineListTool } from '../list-tool.ts';
import { rootParameter } from '../tool.ts';
import { fileLine, metadataParameter } from './file-rows.ts';
import { searchNames } from './name-search.ts';
import { ignoredParameter, parseScope, scopeParameter } from './scope.ts';

export const searchFiles = defineListTool({
  name: 'search_files',
  group: 'search',
  description:
    'Find files and folders by name, in Everything\'s syntax. A word matches part of a name, ignoring case; * and ? match the whole name; a term with / matches the path (src/**/*.ts, !/test/). Space is AND, | OR, ! NOT, <> groups, "" quotes. Also ext:ts;tsx size:>1mb dm:today dm:last2hours file: folder: exact: case: regex: parent: depth: empty: dupe:',
  input: {
    query: z.string(),
    scope: scopeParameter,
    include_metadata: metadataParameter,
    include_ignored: ignoredParameter,
    sort: z.enum(SORT_KEYS).default('relevance'),
    root: rootParameter,
  },
  pageSize: 100,
  list(args, call, page) {
    const scope = { ...parseScope(args.scope), root: args.root, includeIgnored: args.include_ignored };
    const query = compileQuery(args.query);
    return searchNames({ query, scope, order: orderBy(args.sort), withMetadata: args.include_metadata }, call, page);
  },
  line: fileLine,
});

export const searchInProject = defineListTool({
  name: 'search_in_project',
  group: 'search',
  description: 'search_files in one folder, at any depth. The folder may lie outside the roots.',
  input: {
    project_path: z.string(),
    pattern: z.string().describe('A search_files query'),
    include_metadata: metadataParameter,
    include_ignored: ignoredParameter,
  },
  pageSize: 100,
  list(args, call, page) {
    const scope = { folder: args.project_path, includeIgnored: args.include_ignored };
    return searchNames({ query: compileQuery(args.pattern), scope, withMetadata: args.include_metadata }, call, page);
  },
  line: fileLine,
});

const MAX_HOURS = 24 * 365 * 1000;

export const searchRecentFiles = defineListTool({
  name: 'search_recent_files',
  group: 'search',
  description: 'Files modified in the last hours, newest first.',
  input: {
    hours: z.number().positive().default(24),
    pattern: z.string().default('').describe('A search_files query'),
    scope: scopeParameter,
    include_metadata: metadataParameter.unwrap().default(true),
    include_ignored: ignoredParameter,
    root: rootParameter,
  },
  pageSize: 50,
  list(args, call, page) {
    const cutoff = Date.now() - Math.min(args.hours, MAX_HOURS) * 3_600_000;
    const query = compileQuery(args.pattern);
    query.filter = allOf(query.filter, FILES, columnFilter('mtime', between(cutoff, Number.POSITIVE_INFINITY)));
    query.notes.push(`Modified since ${localTime(cutoff)}, local time.`);
    const scope = { ...parseScope(args.scope), root: args.root, includeIgnored: args.include_ignored };
    return searchNames({ query, scope, order: orderBy('modified'), withMetadata: args.include_metadata }, call, page);
  },
  line: fileLine,
});
