import * as z from 'zod';
import type { CodeCall } from '../../code/call.ts';
import type { Part } from '../../code/symbols.ts';
import { qualifiedName } from '../../languages/common/model.ts';
import { codeCall } from '../../workspace/code-model.ts';
import type { Call } from '../tool.ts';

export const symbolParameter = z.string().describe('Cart.add, Shop.Cart.Add(int) or path:line');
export const pathParameter = z.string().optional().describe('The file or folder of the declaration');

/** For a call that will ask a language server: it starts while the symbol is still being looked for. */
export function semanticCall({ request }: Pick<Call, 'request'>, root: string | undefined): CodeCall {
  const code = codeCall(request, root);
  const expect = (paths: string[]): void => {
    const names = new Set(paths.slice(0, 200).map((path) => code.servers.definitionFor(path)?.name));
    if (names.size === 1) code.servers.warmUp(paths[0]);
  };
  return { ...code, expect };
}

export interface SymbolRow {
  path: string;
  line: number;
  name: string;
  /** Its dotted name. */
  symbol: string;
  kind: string;
  text: string;
}

export function symbolRow(code: CodeCall, { file, declaration }: Part): SymbolRow {
  const { at, name, kind, signature } = declaration;
  return {
    path: code.display(file.path),
    line: file.lineOf(at),
    name,
    symbol: qualifiedName(declaration),
    kind,
    text: signature,
  };
}
