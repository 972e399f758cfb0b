/** The `go` command, for what gopls does not tell. */
import { resolve } from 'node:path';
import { outputOf } from '../common/programs.ts';
import type { ProjectError } from '../common/server.ts';

export type Go = (folder: string, args: string[], env?: Record<string, string>) => ReturnType<typeof outputOf>;

export interface Package {
  ImportPath: string;
  /** It has none if it was not found. */
  Dir?: string;
  DepOnly?: boolean;
  Deps?: string[];
  /** With their tests, for a package that is built for those. */
  GoFiles?: string[];
  CgoFiles?: string[];
  Error?: { Err: string };
  DepsErrors?: unknown[];
}

const FIELDS = 'ImportPath,Dir,DepOnly,Deps,GoFiles,CgoFiles,Error,DepsErrors';

export function goAt(program: string): Go {
  return (folder, args, env) => outputOf(program, args, folder, env);
}

/** Undefined if it could list nothing. It downloads nothing either, since gopls has had its try. */
export async function listPackages(go: Go, folder: string, args: string[]): Promise<Package[] | undefined> {
  const { ok, out } = await go(folder, ['list', '-e', `-json=${FIELDS}`, ...args], { GOPROXY: 'off' });
  return ok ? JSON.parse(`[${out.replace(/^\}(?=\s*\{)/gm, '},')}]`) : undefined;
}

/** The errors with a place in what it has printed. Indented lines continue one. */
export function errorsIn(output: string, folder: string): ProjectError[] {
  return [...output.matchAll(/^(?:go: )?(\S.*?\.(?:go|mod|work|sum)):(\d+)(?::(\d+))?: (.*(?:\n\t.*)*)/gm)].map(
    ([, path, line, column = 1, message]) => ({
      path: resolve(folder, path),
      line: Number(line),
      column: Number(column),
      message: message.replace(/\s+/g, ' '),
    }),
  );
}
