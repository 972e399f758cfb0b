import * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import { Conflict } from '../../edit/disk/files.ts';
import { addMember } from '../../edit/steps/add-member.ts';
import { deleteSymbol } from '../../edit/steps/delete-symbol.ts';
import { writeFile } from '../../edit/steps/files.ts';
import { manageImports } from '../../edit/steps/imports.ts';
import { moveFile } from '../../edit/steps/move-file.ts';
import { moveSymbol } from '../../edit/steps/move-symbol.ts';
import { renameSymbol, UNRESOLVED } from '../../edit/steps/rename.ts';
import { PARTS, replaceSymbol } from '../../edit/steps/replace-symbol.ts';
import { replaceText } from '../../edit/steps/replace-text.ts';
import { undo } from '../../edit/steps/undo.ts';
import { defineEdit, type EditTool } from './edit-tool.ts';

const MAX_STEPS = 200;
const version = z.string().optional();
const selector = { symbol: z.string(), path: z.string().optional(), version };
const texts = z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(z.string())).default([]);

const STEPS: EditTool[] = [
  defineEdit(
    {
      name: 'add_member',
      description: 'Add a declaration to a type or a file.',
      input: {
        target: z.string(),
        code: z.string(),
        after: z.string().optional().describe('A member; default: at the end'),
        path: selector.path,
      },
    },
    addMember,
  ),
  defineEdit(
    {
      name: 'replace_symbol',
      description:
        'Replace a declaration, or a part of it. Its docs, attributes and export stay unless the code has its own.',
      input: { ...selector, code: z.string(), part: z.enum(PARTS).default('declaration') },
    },
    replaceSymbol,
  ),
  defineEdit(
    {
      name: 'delete_symbol',
      description: 'Delete a symbol. Refuses if it is used, unless forced.',
      input: { ...selector, force: z.boolean().default(false) },
    },
    deleteSymbol,
  ),
  defineEdit(
    {
      name: 'rename_symbol',
      description: 'Rename a symbol and all its references, in every project.',
      input: {
        ...selector,
        new_name: z.string(),
        unresolved: z.enum(UNRESOLVED).default('refuse').describe('For hits in code that cannot be resolved'),
      },
    },
    renameSymbol,
  ),
  defineEdit(
    {
      name: 'move_symbol',
      description: 'Move a symbol to a type or a file, with its imports.',
      input: { ...selector, destination: z.string() },
    },
    (draft, args) => draft.moving(() => moveSymbol(draft, args)),
  ),
  defineEdit(
    {
      name: 'manage_imports',
      description: "Add, remove, organize or list a file's imports.",
      input: {
        path: z.string(),
        add: texts.describe('Statements or modules'),
        remove: texts.describe('Statements, modules or names'),
        organize: z.boolean().default(false),
      },
    },
    manageImports,
  ),
  defineEdit(
    {
      name: 'replace_text',
      description: 'Replace text in a path, a symbol, or the files of a search_files query. Case counts.',
      input: {
        pattern: z.string(),
        replacement: z.string(),
        regex: z.boolean().default(false).describe('Then $1 works in the replacement'),
        path: selector.path,
        files: z.string().optional(),
        symbol: z.string().optional(),
        all: z.boolean().default(false).describe('Else a literal must match once in a file or symbol'),
        expected_count: z.int().min(0).optional(),
        version,
      },
    },
    replaceText,
  ),
  defineEdit(
    {
      name: 'write_file',
      description: 'Create a file, or replace one that you have read.',
      input: {
        path: z.string(),
        content: z.string(),
        version,
        overwrite: z.boolean().default(false).describe('Even if unread'),
      },
    },
    writeFile,
  ),
  defineEdit(
    {
      name: 'move_file',
      description: 'Move or rename a file or folder, and update its importers.',
      input: { from: z.string(), to: z.string() },
    },
    (draft, args) => draft.moving(() => moveFile(draft, args)),
  ),
];

const applyEdits = defineEdit(
  {
    name: 'apply_edits',
    description: 'Several edits, each seeing those before it: all or none, with one error report and one undo.',
    input: {
      edits: z
        .array(
          z.object({
            tool: z.string(),
            arguments: z.record(z.string(), z.unknown(), 'a step is {"tool": NAME, "arguments": {…}}'),
          }),
        )
        .min(1)
        .max(MAX_STEPS),
    },
  },
  async (draft, { edits }, call) => {
    for (const [at, { tool: name, arguments: args }] of edits.entries()) {
      try {
        const tool = STEPS.find((known) => known.name === name);
        if (!tool) throw new UserError(`It must be one of ${STEPS.map((known) => known.name).join(', ')}.`);
        if (args.dry_run || args.root) throw new UserError('dry_run and root belong to apply_edits itself.');
        await tool.plan(args, draft, call);
      } catch (error) {
        if (error instanceof UserError && !(error instanceof Conflict))
          throw new UserError(`No edit was made. Edit ${at + 1} (${name}): ${error.message}`);
        throw error;
      }
    }
  },
);

const undoEdit = defineEdit(
  {
    name: 'undo',
    description: 'Take back an edit, unless its files have changed since.',
    input: {
      operation: z.string().optional().describe('Default: your latest'),
      finish: z.boolean().default(false).describe('Complete one that a crash cut short'),
    },
  },
  async (draft, { operation, finish, root }, { workspace, caller }) => {
    if (!operation?.trim() && caller.isSessionless)
      throw new UserError('Other clients edit through this server too, so pass the operation that your edit returned.');
    // It may well be meant for the very edit that a recovery has just dealt with.
    if (!operation?.trim() && caller.notices.some(({ isRecovery }) => isRecovery))
      throw new UserError('Nothing more was undone, since the latest edit had been cut short.');
    const within = (await workspace.rootTrees(root)).map(({ path }) => path);
    await undo(
      draft,
      { roots: workspace.roots.map(({ path }) => path), within },
      { operation: operation?.trim(), finish },
    );
  },
);

export const EDIT_TOOLS = [...STEPS, applyEdits, undoEdit];
