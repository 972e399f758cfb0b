import * as z from 'zod';
import { allOf, anyOf, FILES, type Filter } from '../../search/filters/filter.ts';
import { nameFilter } from '../../search/filters/name.ts';
import { find } from '../../search/find.ts';
import { type Hit, orderBy } from '../../search/order.ts';
import { queryOf } from '../../search/query/compile.ts';
import { plainTerm } from '../../search/query/functions.ts';
import { defineListTool } from '../list-tool.ts';
import { rootParameter } from '../tool.ts';
import { type FileRow, fileLine, fileRows, metadataParameter } from './file-rows.ts';
import { ignoredNotes, stillThere } from './name-search.ts';

/** A file belongs to the first kind that has a pattern for it. */
const KINDS: Record<string, string> = {
  environment: '.env .env.* *.env .envrc',
  packages:
    'package.json package-lock.json pnpm-*.yaml yarn.lock .npmrc .yarnrc* .nvmrc composer.json Cargo.toml go.mod go.work pyproject.toml setup.cfg requirements*.txt Pipfile Gemfile nuget.config packages.config Directory.Packages.props',
  build:
    'tsconfig*.json jsconfig*.json *.csproj *.fsproj *.vbproj *.sln *.slnx *.props *.targets global.json Makefile CMakeLists.txt pom.xml *.gradle *.gradle.kts .babelrc*',
  containers:
    'Dockerfile Dockerfile.* *.dockerfile Containerfile .dockerignore docker-compose*.y*ml compose.y*ml devcontainer.json',
  ci: '.github/workflows/*.y*ml .gitlab-ci.yml .circleci/config.yml azure-pipelines.yml .travis.yml Jenkinsfile',
  tooling:
    '.gitignore .gitattributes .gitmodules .editorconfig .eslintrc* .prettierrc* biome.json* .clang-format *.config.js *.config.?js *.config.ts *.config.?ts .vscode/*.json',
  application: 'appsettings*.json application*.properties application*.y*ml *.config *.conf *.cfg *.ini *.properties',
  other: '*.json *.jsonc *.json5 *.yaml *.yml *.toml *.xml',
};

function filterOf(patterns: string): Filter {
  const one = (pattern: string): Filter =>
    pattern.includes('/') ? plainTerm(pattern, { wildcards: true }) : nameFilter(pattern, { wildcards: true });
  return allOf(FILES, anyOf(...patterns.split(' ').map(one)));
}

export const findConfigFiles = defineListTool({
  name: 'find_config_files',
  group: 'search',
  description: 'Configuration files, grouped by kind. Ignored files such as .env are listed too.',
  input: {
    project_path: z.string().optional().describe('Default: the roots'),
    include_metadata: metadataParameter,
    include_ignored: z.boolean().default(false).describe('Also search inside ignored folders'),
    root: rootParameter,
  },
  pageSize: 100,
  async list(args, { workspace, request }, page) {
    const folder = args.project_path?.trim() || undefined;
    const search = await request.search({ folder, root: args.root, includeIgnored: args.include_ignored });
    const views = search.views.map((view) => ({ ...view, members: view.passedOver().or(view.members) }));

    const hits: (Hit & { kind: string })[] = [];
    let total = 0;
    for (const [kind, patterns] of Object.entries(KINDS)) {
      const found = await find(
        queryOf(filterOf(patterns)),
        { ...search, views },
        orderBy('relevance'),
        page.end - hits.length,
      );
      for (const hit of found.hits) hits.push({ ...hit, kind });
      total += found.total;
      for (const [at, view] of views.entries()) view.members.without(found.rows[at]);
    }
    const shown = await stillThere(hits.slice(page.offset), search);
    const rows = await fileRows(workspace, shown, args.include_metadata);
    return {
      rows: rows.map((row, at): FileRow & { kind: string } => ({ ...row, kind: shown[at].kind })),
      total,
      gaps: search.gaps,
      notes: [...search.notes, ...(total === 0 ? await ignoredNotes(workspace, search) : [])],
    };
  },
  line: (row, previous) => (row.kind === previous?.kind ? '' : `[${row.kind}]\n`) + fileLine(row, previous),
});
