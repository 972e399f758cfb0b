import * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import { didYouMean } from '../../base/text.ts';
import { FILE_TYPES, SOURCE_EXTENSIONS } from '../../languages/file-types.ts';
import { allOf } from '../../search/filters/filter.ts';
import { extensionFilter } from '../../search/filters/name.ts';
import { hasWildcards } from '../../search/names/text-pattern.ts';
import { queryOf } from '../../search/query/compile.ts';
import { plainTerm } from '../../search/query/functions.ts';
import { defineListTool } from '../list-tool.ts';
import { rootParameter } from '../tool.ts';
import { fileLine, metadataParameter } from './file-rows.ts';
import { searchNames } from './name-search.ts';
import { ignoredParameter, parseScope, scopeParameter } from './scope.ts';

function extensionsOf(language: string): string[] {
  const found = Object.keys(FILE_TYPES).find((names) => names.split(' ').includes(language.trim().toLowerCase()));
  if (found) return FILE_TYPES[found].split(' ');
  const known = Object.keys(FILE_TYPES).map((names) => names.split(' ')[0]);
  throw new UserError(
    `The language "${language}" is not known.${didYouMean(language, known)} Pass extensions, or one of: ${known.join(', ')}.`,
  );
}

export const findSourceFiles = defineListTool({
  name: 'find_source_files',
  group: 'search',
  description: 'Source files whose name holds the text. Exact names come first.',
  input: {
    filename: z.string().describe('With or without its extension; * and ? work'),
    extensions: z.string().default('').describe('Comma-separated, in place of the usual ones'),
    language: z.string().default('').describe('Such as typescript or csharp'),
    scope: scopeParameter,
    include_metadata: metadataParameter,
    include_ignored: ignoredParameter,
    root: rootParameter,
  },
  pageSize: 100,
  list(args, call, page) {
    const listed = args.extensions.toLowerCase().match(/[^\s,;*.][^\s,;]*/g) ?? [];
    const asked = [...listed, ...(args.language.trim() ? extensionsOf(args.language) : [])];
    const filename = args.filename.trim();
    // Only a known extension is one: `user.service` is all stem.
    const own = [...asked, ...SOURCE_EXTENSIONS].find((extension) => filename.toLowerCase().endsWith(`.${extension}`));
    const stem = own ? filename.slice(0, -own.length - 1) : filename;
    const extensions = asked.length > 0 ? asked : own ? [own] : SOURCE_EXTENSIONS;

    const isGlob = hasWildcards(stem);
    const filter = allOf(plainTerm(isGlob ? `${stem}.*` : stem, {}), extensionFilter(extensions));
    const query = queryOf(filter, isGlob || stem === '' ? [] : [stem.split(/[\\/]/).at(-1) as string]);
    query.rankStems = true;
    const scope = { ...parseScope(args.scope), root: args.root, includeIgnored: args.include_ignored };
    return searchNames({ query, scope, withMetadata: args.include_metadata }, call, page);
  },
  line: fileLine,
});
