/** Errors that a plain `tsc` gives for a project, and that the way in which the project is really checked does not. */

import type { Diagnostic } from 'vscode-languageserver-protocol';
import { liesOutsideRootDir, type TsProject } from './projects/layout.ts';

const OUTSIDE_ROOT_DIR = 6059;
const MISSING_MODULE = 2307;

/** `path` is where the error lies. One in a file that the build has too would break the build. */
export function isOnlyAboutEmit(project: TsProject, path: string, code: unknown): boolean {
  const isRootDirError = `${code}`.replace('TS', '') === `${OUTSIDE_ROOT_DIR}`;
  return isRootDirError && project.isNeverEmitted && (path.endsWith('.json') || liesOutsideRootDir(project, path));
}

/** Only `vue-tsc` can read a component. */
export function isAboutComponent({ usesVueTsc }: TsProject, { code, message }: Diagnostic): boolean {
  return usesVueTsc && code === MISSING_MODULE && /\.vue'/.test(`${message}`);
}
