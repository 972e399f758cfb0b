/** Asks a server whether a draft changes the types that bodies decide. Most edits change none, and so reach no further. */
import type { Hover, MarkupContent } from 'vscode-languageserver-protocol';
import type { CodeCall } from '../code/call.ts';
import type { LoadedServer } from '../code/servers/loaded-server.ts';
import { type Part, partsOf } from '../code/symbols.ts';
import { ServerFailure } from '../languages/common/failure.ts';
import { qualifiedName } from '../languages/common/model.ts';
import type { Draft } from './draft.ts';

/** With more, the asking takes as long as a check of their users. */
const MAX_ASKED = 300;

/** The type of a declaration as it is on disk or, with `member`, of a member that its body sets. */
export interface Inferred {
  part: Part;
  member?: string;
  /** How the server spells the type, if that is the same after the edit. */
  spelling?: string;
}

async function typeOf(code: CodeCall, server: LoadedServer, { part, member }: Inferred): Promise<string | undefined> {
  const { file, declaration } = part;
  const places = member
    ? file.language?.impact?.membersSetBy?.(part).filter(({ name }) => name === member)
    : [declaration];
  const types = new Set<string>();
  for (const { at } of places ?? []) {
    const position = server.positionOf({ file, at });
    const hover = await server.request<Hover>('textDocument/hover', file, { position }, code.signal);
    const type = (hover?.contents as MarkupContent | undefined)?.value;
    if (!type) return undefined;
    // Its documentation follows.
    types.add(type.split('\n\n')[0]);
  }
  return [...types].sort().join('\n');
}

function typesOf(code: CodeCall, like: string, all: (Inferred | undefined)[]): Promise<(string | undefined)[]> {
  return code.servers.ask(code, like, async (server) =>
    server.plan.tellsInferredTypes ? Promise.all(all.map((one) => one && typeOf(code, server, one))) : [],
  );
}

async function afterTheEdit({ files }: Draft, { part, member }: Inferred): Promise<Inferred | undefined> {
  if (!files.has(part.file.path)) return { part, member };
  const file = files.get(part.file.path)?.after;
  const name = qualifiedName(part.declaration);
  const twins = (file ? partsOf(file, await file.syntax()) : []).filter(
    (one) => qualifiedName(one.declaration) === name,
  );
  return twins.length === 1 ? { part: twins[0], member } : undefined;
}

/** Adds the spelling to those that keep it. */
export async function withSpellings(draft: Draft, all: Inferred[]): Promise<Inferred[]> {
  if (all.length > MAX_ASKED) return all;
  const like = all[0].part.file.path;
  try {
    const before = await typesOf(draft.onDisk, like, all);
    if (before.length === 0) return all;
    const after = await typesOf(draft.code, like, await Promise.all(all.map((one) => afterTheEdit(draft, one))));
    return all.map((one, at) => (before[at] === after[at] ? { ...one, spelling: before[at] } : one));
  } catch (error) {
    if (error instanceof ServerFailure) return all;
    throw error;
  }
}
