/** What all edit tools share: one transaction, one diff, one report of errors. */

import * as z from 'zod';
import { messageOf } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { describeFinding, type Finding } from '../../code/diagnostics.ts';
import { diffOf } from '../../edit/diff.ts';
import { Draft } from '../../edit/draft.ts';
import { beginErrorCheck, type ErrorChanges } from '../../edit/error-check.ts';
import { remarksOnNewCode } from '../../edit/new-code.ts';
import { nextVersion } from '../../edit/targets.ts';
import { codeCall } from '../../workspace/code-model.ts';
import { writablePath } from '../../workspace/writable.ts';
import { parseArguments } from '../arguments.ts';
import { bracketed, remarks, semanticCall } from '../code/shared.ts';
import { type Arguments, type Call, defineTool, type Reply, type Tool, type ToolDeclaration } from '../tool.ts';

const DIFF_ROOM = 4000;
const LISTED_ERRORS = 20;

/** Every edit takes these. They have no descriptions, since each would be repeated eleven times. */
const shared = { dry_run: z.boolean().default(false), check: z.boolean().default(true), root: z.string().optional() };

export interface EditTool extends Tool {
  /** Adds this edit to a draft, as a step of `apply_edits`. */
  plan(args: unknown, draft: Draft, call: Call): Promise<void>;
}

async function transact(
  title: string,
  options: Arguments<typeof shared> & { version?: string },
  call: Call,
  plan: (draft: Draft) => Promise<void>,
): Promise<Reply> {
  const { workspace, reading } = call;
  const { editor } = workspace;
  reading.activity = () => 'Waiting for another edit';
  return editor.locked(reading.signal, async () => {
    const code = semanticCall(call, options.root);
    const draft = new Draft(code, {
      shown: call.caller.shown,
      isShared: workspace.isShared,
      writable: (typed) => writablePath(reading, typed, options.root),
    });
    await plan(draft);
    const files = draft.changed.map(([path, { before, after }]) => ({
      path: code.display(path),
      change: !after ? 'deleted' : before ? 'modified' : 'created',
      version: after?.version,
    }));
    if (files.length === 0) {
      const notes = remarks(code);
      return {
        text: bracketed(['Nothing changed, so there is no operation to undo', ...notes]).join('\n'),
        data: { operation: null, files, diff: '', complete: code.gaps.size === 0, notes },
      };
    }
    const entry = await editor.entryOf(draft, title);
    const finishCheck = options.check ? await beginErrorCheck(draft) : undefined;
    const diff = await diffOf(draft, DIFF_ROOM);
    reading.signal.throwIfAborted();
    if (!options.dry_run) await editor.commit(draft, entry);

    // The edit stands from here on, so nothing may keep the caller from hearing of it.
    const now = options.dry_run ? draft.code : { ...codeCall(reading, options.root), gaps: code.gaps };
    let errors: ErrorChanges | undefined;
    try {
      errors = await finishCheck?.(now);
      for (const remark of options.check ? await remarksOnNewCode(draft, now) : []) code.notes.add(remark);
    } catch (error) {
      code.gaps.add(`The check for errors did not finish: ${messageOf(error)}`);
    }
    const shown = (findings: Finding[]): Finding[] => findings.map((one) => ({ ...one, path: code.display(one.path) }));
    const [introduced, fixed] = [errors?.introduced ?? [], errors?.fixed ?? []].map(shown);
    const listed = (findings: Finding[], what: string, most: number): string[] =>
      findings.length === 0
        ? []
        : [
            `[${plural(findings.length, 'error')} ${what}${findings.length > most ? `; the first ${most}:` : ''}]`,
            ...findings.slice(0, most).map((one) => `${one.path}:${describeFinding(one)}`),
          ];
    const operation = options.dry_run ? null : entry.id;
    const outcome = [
      `${operation ? `Operation ${operation} changed` : 'Dry run: this would change'} ${plural(files.length, 'file')}`,
      // A client with no session needs it for its next edit.
      operation && call.caller.isCrowd && (await nextVersion(draft, options.version)),
      errors?.introduced.length === 0 && `no new errors in ${plural(errors.checkedFiles, 'checked file')}`,
    ]
      .filter(Boolean)
      .join('; ');
    const notes = remarks(code);
    return {
      text: [
        diff,
        ...listed(introduced, 'introduced', LISTED_ERRORS),
        ...listed(fixed, 'fixed', 3),
        ...bracketed([...notes, outcome]),
      ].join('\n'),
      data: {
        operation,
        files,
        diff,
        errors_introduced: introduced,
        errors_fixed: fixed,
        complete: code.gaps.size === 0,
        notes,
      },
    };
  });
}

export function defineEdit<Shape extends z.ZodRawShape>(
  { input, ...declaration }: Omit<ToolDeclaration<Shape>, 'group'>,
  step: (draft: Draft, args: Arguments<Shape> & Arguments<typeof shared>, call: Call) => Promise<void>,
): EditTool {
  type Given = Parameters<typeof step>[1];
  const all = { ...input, ...shared };
  const tool = defineTool({ ...declaration, group: 'edit', input: all }, (given, call) => {
    const args = given as Record<string, unknown>;
    const aim = [args.symbol, args.target, args.path, args.from].find((value) => typeof value === 'string') ?? '';
    return transact(`${declaration.name} ${aim}`.trim().slice(0, 200), given as Given, call, (draft) =>
      step(draft, given as Given, call),
    );
  });
  return {
    ...tool,
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
    plan: (args, draft, call) => step(draft, parseArguments(args, tool.inputSchema(), z.object(all)) as Given, call),
  };
}
