/** The files that a config takes in. It is plain data and reads no disk, so it also holds for a file that is only drafted. */

import { wildcardSource } from '../../../base/glob.ts';
import { withSlashes } from '../../../base/paths.ts';
import { SCRIPT_MARK } from '../../common/server.ts';

/** All paths and patterns are absolute. */
export interface FileSet {
  files: string[];
  include: string[];
  exclude: string[];
  takesScripts: boolean;
}

const FLAGS = process.platform === 'linux' ? 'u' : 'iu';
/** A wildcard passes over these. */
const PASSED_OVER = /^\.|^(node_modules|bower_components|jspm_packages)$|\.min\.js$/;

export const isScript = (path: string): boolean => /\.([cm]?js|jsx)$/i.test(path);
export const isTyped = (path: string): boolean => /\.([cm]?ts|tsx)$/i.test(path);

function matcher(pattern: string): (path: string) => boolean {
  const regex = new RegExp(wildcardSource(pattern), FLAGS);
  return (path) => regex.test(path);
}

function includeTest(written: string): (path: string) => boolean {
  // A last name with no dot and no wildcard is a folder.
  const pattern = /[.*?][^/]*$/.test(written) ? written : `${written}/**/*`;
  const matches = matcher(pattern);
  const names = pattern.split('/');
  const firstWild = names.findIndex((name) => /[*?]/.test(name));
  const spelledOut = names.slice(firstWild).filter((name) => PASSED_OVER.test(name));
  const isReached = (name: string): boolean => !PASSED_OVER.test(name) || spelledOut.some((one) => matcher(one)(name));
  return (path) => matches(path) && (firstWild < 0 || path.split('/').slice(firstWild).every(isReached));
}

export function memberTest({ files, include, exclude, takesScripts }: FileSet): (path: string) => boolean {
  const listed = new Set(files);
  const included = include.map(withSlashes).map(includeTest);
  const excluded = exclude.map(withSlashes).flatMap((pattern) => [matcher(pattern), matcher(`${pattern}/**`)]);
  return (path) => {
    if (listed.has(path)) return true;
    if (!isTyped(path) && !(takesScripts && isScript(path))) return false;
    // A compiler takes in no file that lacks an extension.
    if (path.includes(SCRIPT_MARK)) return false;
    const slashed = withSlashes(path);
    return included.some((test) => test(slashed)) && !excluded.some((test) => test(slashed));
  };
}
