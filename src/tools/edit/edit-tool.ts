/** What all edit tools share: one transaction, one diff, one report of errors. */

import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { abortable } from '../../base/async.ts';
import { messageOf, UserError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { describeFinding, type Finding } from '../../code/diagnostics.ts';
import { diffOf } from '../../edit/diff.ts';
import { Conflict } from '../../edit/disk/files.ts';
import { Draft } from '../../edit/draft.ts';
import { entryOf } from '../../edit/entry.ts';
import { beginErrorCheck, type ErrorChanges } from '../../edit/error-check.ts';
import { remarksOnNewCode } from '../../edit/new-code.ts';
import { nextVersion } from '../../edit/targets.ts';
import { codeCall } from '../../workspace/code-model.ts';
import { absolutePath, writablePath } from '../../workspace/writable.ts';
import { parseArguments } from '../arguments.ts';
import { semanticCall } from '../code/shared.ts';
import { remarksOf } from '../remarks.ts';
import { type Arguments, type Call, defineTool, type Reply, type Tool, type ToolDeclaration } from '../tool.ts';

const DIFF_ROOM = 4000;
const LISTED_ERRORS = 20;
/** How long, and how often for each cause, an edit is planned again. While other edits succeed, only the time counts. */
const REPLAN = { ms: 20_000, forOtherPrograms: 6, forOtherFiles: 2 };

/** Every edit takes these. They have no descriptions, since each would be repeated eleven times. */
const shared = { dry_run: z.boolean().default(false), check: z.boolean().default(true), root: z.string().optional() };

export interface EditTool extends Tool {
  /** Adds this edit to a draft, as a step of `apply_edits`. */
  plan(args: unknown, draft: Draft, call: Call): Promise<void>;
}

export function newDraft(call: Pick<Call, 'request' | 'caller'>, root?: string): Draft {
  const { request, caller } = call;
  return new Draft(semanticCall(call, root), {
    client: caller,
    absolute: (typed) => absolutePath(request, typed, root),
    writable: (typed) => writablePath(request, typed, root),
    async hasChangedSince(path, cursor) {
      await request.search({ folder: dirname(path), freshness: 'files' });
      const { changes, complete } = request.workspace.changes.since(cursor);
      return !complete || changes.some((change) => change.path === path);
    },
  });
}

type Options = Arguments<typeof shared> & { version?: string };

/** Plans with no lock held, and again whenever the disk turns out to have moved on. */
async function transact(
  title: string,
  options: Options,
  call: Call,
  plan: (draft: Draft) => Promise<void>,
): Promise<Reply> {
  const { request } = call;
  const deadline = performance.now() + REPLAN.ms;
  for (let tries = 1, fromOutside = 0; ; tries++) {
    const writesSince = await call.whenQuiet();
    const draft = newDraft(call, options.root);
    const mayBeOutdated = (): boolean => tries <= REPLAN.forOtherFiles && writesSince().length > 0;
    try {
      await plan(draft).catch((error) => {
        // It may have seen half of another edit.
        throw error instanceof UserError && mayBeOutdated() ? new Conflict('Another file') : error;
      });
      // Another edit may have added a use, say, in a file that this one does not change.
      return await carryOut(title, options, call, draft, () => draft.hasSearched && mayBeOutdated());
    } catch (error) {
      const isWorthIt = writesSince().some(({ id }) => id !== draft.id) || ++fromOutside < REPLAN.forOtherPrograms;
      if (!(error instanceof Conflict)) draft.onRefusal?.();
      if (!(error instanceof Conflict) || !isWorthIt || (tries > REPLAN.forOtherFiles && performance.now() > deadline))
        throw error;
      request.signal.throwIfAborted();
      await sleep(Math.random() * Math.min(2 ** tries, 100));
    }
  }
}

async function carryOut(
  title: string,
  options: Options,
  call: Call,
  draft: Draft,
  isOutdated: () => boolean,
): Promise<Reply> {
  const { workspace, request, caller } = call;
  const { editor } = workspace;
  const code = draft.onDisk;
  const files = draft.changed.map(([path, { before, after }]) => ({
    path: code.display(path),
    change: !after ? 'deleted' : before ? 'modified' : 'created',
    version: after?.version,
  }));
  if (draft.isEmpty) {
    const { above, below, data } = remarksOf(code);
    return {
      text: [...above, '[Nothing changed, so there is no operation to undo]', ...below].join('\n'),
      data: { operation: null, files, diff: '', ...data },
    };
  }
  for (const [path, { before }] of draft.changed.filter(([, { after }]) => after)) {
    const doubt = before?.doubt(code.display(path));
    if (doubt) code.notes.add(doubt);
  }
  const entry = await entryOf(draft, title, editor.host.rootPaths());
  const finishCheck = options.check ? await beginErrorCheck(draft) : undefined;
  const diff = await diffOf(draft, DIFF_ROOM);
  request.signal.throwIfAborted();
  if (!options.dry_run) {
    request.activity = () => 'Waiting for another edit';
    await editor.locked(title, request.signal, () => {
      if (isOutdated() || workspace.recovery.isDue) throw new Conflict('Another file');
      return editor.commit(draft, entry);
    });
  }

  // The edit stands from here on, so nothing may keep the caller from hearing of it.
  const now = options.dry_run ? draft.code : { ...codeCall(request, options.root), gaps: code.gaps, notes: code.notes };
  let errors: ErrorChanges | undefined;
  try {
    errors = await finishCheck?.(now);
    for (const remark of options.check ? await remarksOnNewCode(draft, now) : []) code.notes.add(remark);
  } catch (error) {
    code.gaps.add({ code: 'unchecked', message: `The check for errors did not finish: ${messageOf(error)}` });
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
    operation && caller.isSessionless && (await nextVersion(draft, options.version)),
    errors?.introduced.length === 0 &&
      (errors.checkedFiles > 0
        ? `no new errors in ${plural(errors.checkedFiles, 'checked file')}`
        : 'no compiler has checked it'),
  ]
    .filter(Boolean)
    .join('; ');
  const { above, below, data } = remarksOf(code);
  return {
    text: [
      ...above,
      diff,
      ...listed(introduced, 'introduced', LISTED_ERRORS),
      ...listed(fixed, 'fixed', 3),
      ...below,
      `[${outcome}]`,
    ].join('\n'),
    data: {
      operation,
      files,
      diff,
      errors_introduced: introduced,
      errors_fixed: fixed,
      ...data,
    },
  };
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
    const title = `${declaration.name} ${aim}`.trim().slice(0, 200);
    const run = (): Promise<Reply> =>
      transact(title, given as Given, call, (draft) => step(draft, given as Given, call));
    const { caller, request } = call;
    const earlier = caller.lastEdit;
    const reply = abortable(earlier, request.signal).then(run);
    if (!caller.isSessionless && !args.dry_run) caller.lastEdit = Promise.allSettled([earlier, reply]).then(() => {});
    return reply;
  });
  return {
    ...tool,
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
    plan: (args, draft, call) => step(draft, parseArguments(args, tool.inputSchema(), z.object(all)) as Given, call),
  };
}
