import { basename } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { withoutExtension } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { exactMatches } from '../../code/resolve.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { parseSymbolName, sameParameters } from '../../code/symbol-name.ts';
import { describePart, isPartial, lookupSpaceOf, type Part, partsOf } from '../../code/symbols.ts';
import { type Declaration, isType, qualifiedName } from '../../languages/common/model.ts';
import { languageOf } from '../../languages/registry.ts';
import type { Draft, Splice } from '../draft.ts';
import { fitted, indentAt, styleOf } from '../layout.ts';
import { checkSyntax, symbolAsSeen } from '../targets.ts';
import { conditionalIn, insideGuard } from './conditionals.ts';
import { declaredBy } from './replace-symbol.ts';

/** A file, or one declaration in it. */
export interface Holder {
  file: SourceFile;
  declaration?: Declaration;
  /** All that it has, in every part. */
  members: Part[];
}

function membersOf({ file, syntax }: Omit<Part, 'declaration'>, holder: Declaration | undefined): Part[] {
  const isInBody = ({ at }: Declaration): boolean => !holder?.body || at >= holder.body[0];
  return partsOf(file, syntax).filter(
    ({ declaration }) => syntax.declarations[declaration.parent] === holder && isInBody(declaration),
  );
}

export function namesFile(typed: string): boolean {
  return languageOf(typed.trim()) !== undefined && (/[\\/]/.test(typed) || /\.[a-z]+$/.test(typed.trim()));
}

async function fileHolder(file: SourceFile): Promise<Holder> {
  const syntax = await file.syntax();
  // New code goes into the namespace that the rest is in.
  const declaration = file.language?.edits.namespacesAreBlocks
    ? undefined
    : syntax.declarations.findLast(({ kind }) => kind === 'namespace');
  return { file, declaration: declaration?.body && declaration, members: membersOf({ file, syntax }, declaration) };
}

export async function holderOf(
  draft: Draft,
  typed: string,
  code: string,
  { path, after }: { path?: string; after?: string },
): Promise<Holder> {
  if (namesFile(typed)) return fileHolder(await draft.open(typed));
  const { parts, main } = await symbolAsSeen(draft, { symbol: typed, path });
  if (!isType(main.declaration) && !/^(namespace|impl)$/.test(main.declaration.kind)) {
    throw new UserError(`${describePart(draft.code, main)} is no type. The target is a type or a file.`);
  }
  const { placeOfMember, isGenerated } = main.file.language?.edits ?? {};
  const place = placeOfMember?.(code, main);
  if (place === 'file') return fileHolder(main.file);
  // A part that was left out by path can still hold the same member.
  const all = isPartial(main)
    ? (await exactMatches(draft.code, { names: [...main.declaration.containers, main.declaration.name] })).matches
    : parts;
  const members = all.flatMap((part) => membersOf(part, part.declaration));
  const isMethod = place === 'impl';
  const choices = isMethod
    ? parts.filter(({ declaration }) => declaration.kind === 'impl')
    : parts.filter(({ declaration }) => declaration.kind !== 'impl');
  const worth = (part: Part): number =>
    8 *
      Number(
        after !== undefined &&
          membersOf(part, part.declaration).some(
            (member) => member.declaration.name === parseSymbolName(after).names.at(-1),
          ),
      ) +
    4 *
      Number(
        !isGenerated?.(part.file.path) && !(part.declaration.kind === 'impl' && part.declaration.bases.length > 0),
      ) +
    Number(withoutExtension(basename(part.file.path)) === part.declaration.name);
  const [best] = choices.sort((a, b) => worth(b) - worth(a));
  if (!best || (isMethod && worth(best) < 4))
    throw new UserError(`${typed} has no impl block of its own. Add one, with its file as the target.`);
  return { file: best.file, declaration: best.declaration, members };
}

function previousMember({ file, declaration, members }: Holder, after: string | undefined): Declaration | undefined {
  const own = members.filter((member) => member.file === file).map((member) => member.declaration);
  const here = own.filter(({ at }) => !declaration || (declaration.whole[0] <= at && at < declaration.whole[1]));
  if (after === undefined) return here.at(-1);
  const { names, parameters } = parseSymbolName(after);
  const named = here.findLast(
    (one) =>
      one.name === names.at(-1) && (!parameters || !one.parameters || sameParameters(parameters, one.parameters, true)),
  );
  if (!named)
    throw new UserError(
      `after names no member of the target. It has: ${listSome(
        here.map(({ name }) => name),
        20,
      )}.`,
    );
  return named;
}

async function insertion(holder: Holder, code: string, after: string | undefined): Promise<Splice> {
  const { file, declaration } = holder;
  const { text } = file;
  const previous = previousMember(holder, after);
  const style = await styleOf(file, previous?.at ?? declaration?.at);
  const { lineEnd } = style;
  const { emptyBlock, topLevelSpacing, listsFields, epilogue } = file.language?.edits ?? {};
  const outer = declaration ? indentAt(file, declaration.head) : '';
  const isOnOwnLine =
    previous && text.slice(file.startOf(file.lineOf(previous.whole[0])), previous.whole[0]).trim() === '';
  const indent = isOnOwnLine ? indentAt(file, previous.whole[0]) : declaration ? outer + style.unit : '';
  const line = lineEnd + indent + (await fitted(file, code, indent, style));
  const isShort =
    !line.slice(lineEnd.length).includes('\n') && previous && !text.slice(...previous.whole).includes('\n');
  const gap = topLevelSpacing && !declaration ? lineEnd.repeat(topLevelSpacing) : isShort ? '' : lineEnd;
  const at = (start: number, added: string, end = start): Splice => ({ start, end, text: added });
  const endOfCode = (before: number): number => text.slice(0, before).trimEnd().length;

  const isListed =
    previous?.kind === 'field' &&
    text[previous.whole[1] - 1] !== ';' &&
    !emptyBlock &&
    (declaration?.kind === 'enum' || listsFields);
  if (previous && isListed) return at(previous.whole[1], `,${line.replace(/,$/, '')}`);
  if (previous && after !== undefined) {
    const rest = /[ \t]*(\/\/.*|#.*)?(?=\r?\n|$)/y;
    rest.lastIndex = previous.whole[1];
    return at(rest.test(text) ? rest.lastIndex : previous.whole[1], gap + line);
  }
  if (!declaration) {
    const end = endOfCode(epilogue?.exec(text)?.index ?? insideGuard(file)?.[1] ?? text.length);
    return end === 0 ? at(0, line.slice(lineEnd.length) + lineEnd) : at(end, gap + line);
  }
  const { body, whole } = declaration;
  if (!body) return at(whole[1] - 1, `${lineEnd}${outer}{${line}${lineEnd}${outer}}`, whole[1]);
  if (emptyBlock)
    return [emptyBlock, '...'].includes(text.slice(...body))
      ? at(endOfCode(body[0]), line, body[1])
      : at(body[1], lineEnd + line);
  const end = endOfCode(body[1] - 1);
  return at(
    end,
    (text[end - 1] === '{' ? '' : gap) + line + (text.slice(end, body[1]).includes('\n') ? '' : lineEnd + outer),
    text.slice(end, body[1]).includes('\n') ? end : body[1] - 1,
  );
}

export async function insertInto(draft: Draft, holder: Holder, code: string, after?: string): Promise<SourceFile> {
  const { file, members } = holder;
  const splice = await insertion(holder, code, after);
  const { trial, declared } = await declaredBy(file, splice);
  await checkSyntax(file, trial, [splice.start, splice.start + splice.text.length]);
  if (declared.length === 0)
    throw new UserError('The code declares nothing. replace_text adds other code, and manage_imports adds imports.');
  const isConditional = conditionalIn(trial);
  if (isConditional(declared[0].at) && !(holder.declaration && isConditional(holder.declaration.at)))
    draft.code.notes.add('It stands in an #if block, as the member before it does. after chooses another place.');
  const accessor = ({ signature }: Declaration): string => /\b[gs]et(?= )/.exec(signature)?.[0] ?? '';
  for (const one of declared) {
    const space = lookupSpaceOf({ file: trial, syntax: await trial.syntax(), declaration: one });
    const isSame = ({ declaration: other }: Part): boolean =>
      qualifiedName(other) === qualifiedName(one) &&
      other.isPrototype === one.isPrototype &&
      accessor(other) === accessor(one);
    const isRepeatable =
      /^(impl|namespace)$/.test(one.kind) ||
      file.language?.edits.redeclaringAttribute?.test(trial.text.slice(one.whole[0], one.head));
    const twin = !isRepeatable && members.find((member) => isSame(member) && lookupSpaceOf(member) === space);
    if (twin) throw new UserError(`${describePart(draft.code, twin)} exists already. replace_symbol changes it.`);
    draft.written.push({ path: file.path, name: one.name });
  }
  return draft.splice(file, [splice]);
}

export async function addMember(
  draft: Draft,
  args: { target: string; code: string; after?: string; path?: string },
): Promise<void> {
  await insertInto(draft, await holderOf(draft, args.target, args.code, args), args.code, args.after);
}
