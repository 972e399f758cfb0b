/** The format of `context.yaml`. The types, the validation and the JSON Schema for editors all come from here. */
import * as z from 'zod';

const scalar = z.union(
  [z.string(), z.number(), z.boolean()],
  'expected text; a value that begins with {{ needs quotes',
);
const text = scalar.transform(String);
const name = text.pipe(z.string().trim().min(1, 'must not be empty'));
const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false');
const number = z
  .union(
    [
      z.number(),
      z
        .string()
        .trim()
        .regex(/^\d+(\.\d+)?$/)
        .transform(Number),
    ],
    'expected a number',
  )
  .pipe(z.number().min(0));
const textMap = z.record(
  z.string(),
  scalar.nullable().transform((value) => String(value ?? '')),
);
const texts = z.union([z.array(text), text.transform((one) => [one])], 'expected text, or a list of texts');
const tags = texts
  .transform((list) =>
    list
      .flatMap((tag) => tag.split(','))
      .map((tag) => tag.trim())
      .filter(Boolean),
  )
  .default([]);
const lowerCase = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value);
const choice = <const T extends readonly string[]>(...values: T) => z.preprocess(lowerCase, z.enum(values));

const argumentsSchema = z
  .looseObject({
    properties: z
      .preprocess(
        // PHP writes an empty map as a list, and YAML an empty one as null.
        (value) => (Array.isArray(value) && value.length === 0 ? {} : value),
        z.record(
          z.string(),
          z
            .record(z.string(), z.unknown())
            .nullable()
            .transform((property) => property ?? {}),
        ),
      )
      .default({}),
    required: z.array(name).default([]),
    allowAny: flag.default(false).describe('Accept arguments that are not declared'),
    flexibleArg: name.optional().describe('An argument whose keys become arguments'),
    blockedProperties: z.array(name).default([]).describe('Arguments that fail the call'),
  })
  .transform((schema) => {
    // Many write `required: true` on the property, which JSON Schema does not allow.
    const marked = Object.entries(schema.properties).filter(([, property]) => typeof property.required === 'boolean');
    for (const [key, { required, ...property }] of marked) {
      schema.properties[key] = property;
      if (required && !schema.required.includes(key)) schema.required = [...schema.required, key];
    }
    return schema;
  })
  .prefault({});

const when = text.optional().describe('Skipped if this is empty, false, 0, no, n, null or undefined');

const command = z
  .object({
    cmd: name.optional().describe('The executable. No shell is used'),
    name: name.optional().describe('Another word for cmd'),
    args: z
      .array(
        z.union(
          [text, z.object({ name: text, when })],
          'expected text or {name, when}; a value that begins with {{ needs quotes',
        ),
      )
      .default([]),
    workingDir: name.optional(),
    env: textMap.default({}),
    when,
  })
  .refine((value) => value.cmd ?? value.name, 'cmd is required');

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'] as const;
const request = z.object({
  url: name,
  method: z
    .preprocess((value) => (typeof value === 'string' ? value.trim().toUpperCase() : value), z.enum(METHODS))
    .default('GET'),
  headers: textMap.default({}),
  query: z.record(z.string(), z.unknown()).default({}),
  body: z.record(z.string(), z.unknown()).default({}),
});

const toolBase = {
  id: name.pipe(z.string().regex(/^[\w.:/-]{1,128}$/, 'use up to 128 letters, digits and _ - . : /')),
  description: text,
  schema: argumentsSchema,
  timeout: number.optional().describe('Seconds for each command or request. Default: MCP_TOOL_MAX_RUNTIME, or 30'),
  continueOnError: flag.default(false).describe('Go on after a command or request fails'),
};
const runTool = z.object({
  ...toolBase,
  type: z.literal('run').default('run'),
  commands: z.array(command).min(1),
  workingDir: name.optional(),
  env: textMap.default({}),
});
const httpTool = z.object({ ...toolBase, type: z.literal('http'), requests: z.array(request).min(1) });
export const toolSchema = z.discriminatedUnion('type', [runTool, httpTool], 'expected the type run or http');

const message = z
  .object({
    role: choice('user', 'assistant').default('user'),
    content: text.optional(),
    file: name.optional().describe('A path from the root, or a URL'),
  })
  .refine((value) => (value.content ?? value.file) !== undefined, 'content or file is required');

export const promptSchema = z
  .object({
    id: name,
    description: text.optional(),
    type: choice('prompt', 'template').default('prompt').describe('A template is only for others to extend'),
    schema: argumentsSchema,
    messages: z.array(message).default([]),
    extend: z.array(z.object({ id: name, arguments: textMap.default({}) })).default([]),
    tags,
  })
  .refine((value) => value.messages.length + value.extend.length > 0, 'messages or extend is required');

/** Strict, unlike the rest: a misspelt key here would let secrets through. */
export const sanitizerOptions = z.strictObject({
  rules: z
    .array(
      z.discriminatedUnion('type', [
        z.strictObject({
          type: z.literal('keyword'),
          name: text.optional(),
          keywords: texts.pipe(z.array(z.string().min(1)).min(1)),
          replacement: text.default('[REMOVED]'),
          caseSensitive: flag.default(false),
          removeLines: flag.default(true),
        }),
        z
          .strictObject({
            type: z.literal('regex'),
            name: text.optional(),
            patterns: textMap.default({}).describe('From a delimited pattern, such as /key-\\d+/i, to its replacement'),
            usePatterns: texts.default([]),
          })
          .refine(
            (rule) => Object.keys(rule.patterns).length + rule.usePatterns.length > 0,
            'patterns or usePatterns is required',
          ),
        z.strictObject({
          type: z.literal('comment'),
          name: text.optional(),
          fileHeaderComment: text.default(''),
          classComment: text.default(''),
          methodComment: text.default(''),
          frequency: number.default(0),
          randomComments: texts.default([]),
        }),
      ]),
    )
    .min(1),
});

const members = texts.default([]);
const visibility = texts.default(['public', 'protected', 'private']);
export const phpFilterOptions = z.object({
  include_methods: members,
  exclude_methods: members,
  include_properties: members,
  exclude_properties: members,
  include_constants: members,
  exclude_constants: members,
  include_methods_pattern: text.optional(),
  exclude_methods_pattern: text.optional(),
  include_properties_pattern: text.optional(),
  exclude_properties_pattern: text.optional(),
  method_visibility: visibility,
  property_visibility: visibility,
  constant_visibility: visibility,
  keep_method_bodies: flag.default(false),
  keep_doc_comments: flag.default(true),
  keep_attributes: flag.default(true),
  method_body_placeholder: text.default('/* ... */'),
});

const modifierSchema = z.union([
  name,
  z.object({ name: z.literal('php-content-filter'), options: phpFilterOptions }),
  z.object({ name: z.literal('sanitizer'), options: sanitizerOptions }),
  z.object({ name, options: z.record(z.string(), z.unknown()).optional() }),
]);
const modifiers = z.array(modifierSchema).default([]);

const treeOptions = {
  showSize: flag.default(false),
  showLastModified: flag.default(false),
  showCharCount: flag.default(false),
  includeFiles: flag.default(true),
  maxDepth: number.default(0).describe('Levels of subfolders; 0 is all'),
  dirContext: textMap.default({}).describe('A comment for each folder'),
};
const treeOptionsSchema = z.object(treeOptions);
const filters = {
  filePattern: texts.optional().describe('Globs on the file name'),
  path: texts.default([]).describe('Parts of the path, or delimited patterns'),
  notPath: texts.default([]),
  excludePatterns: texts.default([]).describe('Another word for notPath'),
  contains: texts.default([]).describe('Parts of the text, or delimited patterns'),
  notContains: texts.default([]),
};
const sourceBase = { description: text.default(''), tags, modifiers };
const sourcePaths = texts.pipe(z.array(z.string().trim()).min(1));

export const SOURCE_SCHEMAS = {
  file: z.object({
    type: z.literal('file'),
    ...sourceBase,
    sourcePaths,
    ...filters,
    size: texts.default([]).describe('Such as "< 10K"'),
    date: texts.default([]).describe('Such as "since yesterday"'),
    maxFiles: number.default(0),
    ignoreUnreadableDirs: flag.default(false),
    treeView: z
      .preprocess(
        (value) => (typeof value === 'object' ? value : { enabled: value }),
        z.object({ enabled: flag.default(true), ...treeOptions }),
      )
      .prefault({}),
    showTreeView: flag.optional(),
  }),
  tree: z.object({
    type: z.literal('tree'),
    ...sourceBase,
    sourcePaths,
    ...filters,
    ...treeOptions,
    renderFormat: choice('ascii').optional(),
  }),
  text: z.object({ type: z.literal('text'), ...sourceBase, content: text, tag: text.default('INSTRUCTION') }),
  url: z.object({
    type: z.literal('url'),
    ...sourceBase,
    urls: sourcePaths,
    headers: textMap.default({}),
    selector: name.optional(),
  }),
  git_diff: z.object({
    type: z.literal('git_diff'),
    ...sourceBase,
    repository: name.default('.'),
    commit: name.default('staged'),
    ...filters,
    render: z
      .preprocess(
        (value) => (typeof value === 'string' ? { strategy: value } : value),
        z.object({
          strategy: choice('raw', 'llm').default('raw'),
          showStats: flag.default(true),
          contextLines: number.default(3),
        }),
      )
      .prefault({}),
  }),
  github: z.object({
    type: z.literal('github'),
    ...sourceBase,
    repository: name.describe('owner/name'),
    sourcePaths,
    branch: name.default('main'),
    ...filters,
    showTreeView: flag.default(true),
    githubToken: text.optional().describe('Default: GITHUB_TOKEN'),
  }),
};
const { file, tree, url, git_diff, github } = SOURCE_SCHEMAS;
export const sourceSchema = z.discriminatedUnion('type', [file, tree, SOURCE_SCHEMAS.text, url, git_diff, github]);

export const documentSchema = z.object({
  description: text,
  outputPath: name,
  overwrite: flag.default(true),
  tags,
  modifiers,
  sources: z.array(sourceSchema).default([]),
});

const match = choice('any', 'all').default('any');
export const importSchema = z
  .object({
    type: choice('local', 'url').optional(),
    path: name.optional().describe('A file or glob, from the importing file; a folder for Markdown'),
    format: choice('config', 'md', 'markdown').default('config'),
    pathPrefix: text.optional().describe('Put before the outputPath of each imported document'),
    docs: texts.optional().describe('Keep only the documents whose outputPath matches'),
    filter: z
      .object({
        ids: texts.default([]),
        tags: z.object({ include: texts.default([]), exclude: texts.default([]), match }).prefault({}),
        match,
      })
      .optional()
      .describe('Which prompts to keep'),
    url: name.optional().describe('Only prompts are taken from it'),
    headers: textMap.default({}),
    ttl: number.default(300).describe('Seconds for which a fetched file is kept'),
  })
  .refine((value) => (value.type === 'url' ? value.url : (value.path ?? value.url)), 'path or url is required');

export const variableSchema = textMap.valueType;
const excludeSchema = z.object({ patterns: texts.default([]), paths: texts.default([]) });
export const projectSchema = z.object({ name, description: text.optional(), path: name.optional() });

const configSchema = z
  .object({
    $schema: z.string(),
    import: z.array(z.union([z.string(), importSchema])),
    variables: textMap,
    tools: z.array(toolSchema),
    prompts: z.array(promptSchema),
    documents: z.array(documentSchema),
    exclude: excludeSchema.describe('Files that are hidden from every tool'),
    projects: z.array(projectSchema).describe('Further roots'),
    settings: z.object({ modifiers: z.record(z.string(), modifierSchema).optional() }),
  })
  .partial();

let jsonSchema: object | undefined;

export function configJsonSchema(): object {
  const shorthands = new Map<unknown, string>([
    [file.shape.treeView, 'boolean'],
    [git_diff.shape.render, 'string'],
  ]);
  jsonSchema ??= z.toJSONSchema(configSchema.meta({ title: 'context.yaml' }), {
    io: 'input',
    override({ zodSchema, jsonSchema: part }) {
      const shorthand = shorthands.get(zodSchema);
      if (shorthand) Object.assign(part, { type: ['object', shorthand] });
    },
  });
  return jsonSchema;
}

export type ArgumentsDefinition = z.output<typeof argumentsSchema>;
export type RunTool = z.output<typeof runTool>;
export type HttpTool = z.output<typeof httpTool>;
export type PromptDefinition = z.output<typeof promptSchema>;
export type DocumentDefinition = z.output<typeof documentSchema>;
export type ImportDefinition = z.output<typeof importSchema>;
export type Source = z.output<typeof sourceSchema>;
export type SourceOf<Type extends Source['type']> = Extract<Source, { type: Type }>;
export type Filters = Pick<SourceOf<'file'>, keyof typeof filters>;
export type TreeOptions = z.output<typeof treeOptionsSchema>;
export type SanitizerRule = z.output<typeof sanitizerOptions>['rules'][number];
export type PhpFilter = z.output<typeof phpFilterOptions>;
