import { changedSymbols } from '../code/history.ts';
import type { SourceFile } from '../code/source-file.ts';
import { type Declaration, isFunction, qualifiedName } from '../languages/common/model.ts';
import type { Draft, Drafted } from './draft.ts';

/** How a file may depend on a change. */
interface ChangeImpact {
  /** Of what has changed. */
  names: string[];
  /** Of the types that hold that, where their users need not name it. */
  holders: string[];
  /** Of changed type aliases, whose values are used through fields that have that type. */
  valueTypes: string[];
  /** Whether merely importing the file may be enough. */
  byImport: boolean;
}

const ONLY_BY_IMPORT: ChangeImpact = { names: [], holders: [], valueTypes: [], byImport: true };

/** Whether its callers can only see its signature. */
function statesItsType({ signature }: Declaration, { language }: SourceFile): boolean {
  const flat = (text: string): string => (/\([^()]*\)/.test(text) ? flat(text.replace(/\([^()]*\)/g, '\0')) : text);
  if (language?.family === 'typescript') return /^[^(]*\0\s*:/.test(flat(signature));
  return language?.id === 'python' ? signature.includes('->') : !/\b(auto|constexpr|template)\b/.test(signature);
}

/** Whether code can depend on this member without naming it: by making, implementing or operating on its type. */
function shapesItsType({ kind, name, body, signature }: Declaration, { language }: SourceFile): boolean {
  const isPlainMethod = kind === 'method' && body !== undefined && /^(?!__)[\p{L}\p{N}_$#]+$/u.test(name);
  // In TypeScript and Go, a type fits wherever it has the members that are asked for.
  return !isPlainMethod || (/^(typescript|go)$/.test(language?.family ?? '') && !/\bstatic\b/.test(signature));
}

/** Its imports, exports and statements. */
async function textOutsideSymbols(file: SourceFile): Promise<string> {
  let [text, done] = ['', 0];
  for (const { whole, kind } of (await file.syntax()).declarations) {
    if (kind === 'namespace') continue;
    text += file.text.slice(done, whole[0]);
    done = Math.max(done, whole[1]);
  }
  return (text + file.text.slice(done)).replace(/\s+/g, '');
}

async function impactBySyntax(draft: Draft, { before, after }: Drafted): Promise<ChangeImpact> {
  const file = (after ?? before) as SourceFile;
  // Only a file that includes it can see into a source file of C.
  if (!file.language || /\.(c|cc|cpp|cxx)$/i.test(file.path)) return ONLY_BY_IMPORT;
  if (before && draft.withNewNames(before.text) === after?.text)
    return { names: draft.replacedNames.flat(), holders: [], valueTypes: [], byImport: false };
  const old = new Map((before ? (await before.syntax()).declarations : []).map((one) => [qualifiedName(one), one]));
  const visible = (await changedSymbols(before, after)).filter(({ name, change, declaration }) => {
    const { head, body } = old.get(name) ?? {};
    const isSameHead =
      body &&
      declaration.body &&
      before?.text.slice(head, body[0]) === after?.text.slice(declaration.head, declaration.body[0]);
    return !(change === 'modified' && isFunction(declaration) && isSameHead && statesItsType(declaration, file));
  });
  // There a symbol has any name that its importer gives it, and its type flows into others that do not state theirs.
  const mayFlow =
    /^(typescript|python)$/.test(file.language.family) && visible.some(({ change }) => change !== 'created');
  const declarations = visible.map(({ declaration }) => declaration);
  return {
    names: declarations.map(({ name }) => name),
    holders: declarations.filter((one) => shapesItsType(one, file)).flatMap(({ containers }) => containers.slice(-1)),
    valueTypes: visible.flatMap(({ change, declaration: { kind, name } }) =>
      kind === 'type' && change !== 'created' ? name : [],
    ),
    byImport: mayFlow || !before || !after || (await textOutsideSymbols(before)) !== (await textOutsideSymbols(after)),
  };
}

export function impactOf(draft: Draft, drafted: Drafted): Promise<ChangeImpact> {
  // A file that cannot be parsed may have changed in any way.
  return impactBySyntax(draft, drafted).catch(() => ONLY_BY_IMPORT);
}
