/** Which compiler judges a project: its own where that may run, or else the nearest of those that come with Freshet. */

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isRecord } from '../../../base/json.ts';
import { foldersUpFrom } from '../../../base/paths.ts';
import { areRefusedByNative } from './native-options.ts';
import { installedPackage, isFile, jsonAt, type Tsconfig } from './tsconfig.ts';

export interface Compiler {
  version: string;
  major: number;
  /** From version 7 on, an executable. Before that, a library that our host loads. */
  path: string;
  isShipped: boolean;
  /** Set if the project is written for a release that may give other errors than this one. */
  standsInFor?: { version: string; because: 'untrusted' | 'not-installed' };
}

const NATIVE_PACKAGE = `@typescript/typescript-${process.platform}-${process.arch}`;
const NATIVE_PROGRAM = join('lib', process.platform === 'win32' ? 'tsc.exe' : 'tsc');

export const isNative = ({ major }: Compiler): boolean => major >= 7;
const majorOf = (version: string): number => Number.parseInt(version, 10);
const releaseOf = (version: string): string => version.split('.', 2).join('.');
const ours = (name: string): string => createRequire(import.meta.url).resolve(name);

export const hostScript = (): string => ours('#typescript-host');
/** The build puts the older compilers here, each in a folder named after its major version. */
export const shippedLibraries = (): string => join(dirname(hostScript()), 'typescript');

/** The native program itself: npm's `tsc` would stay behind as its parent. */
export function shippedProgram(): string {
  try {
    const manifest = createRequire(ours('typescript/package.json')).resolve(`${NATIVE_PACKAGE}/package.json`);
    return join(dirname(manifest), NATIVE_PROGRAM);
  } catch {
    return 'tsgo';
  }
}

/** Only digits are taken, since replies quote it and the file may be a stranger's. */
async function versionAt(folder: string): Promise<string | undefined> {
  return /^\d+\.\d+\.\d+/.exec(`${(await jsonAt(join(folder, 'package.json'))).version}`)?.[0];
}

export class Compilers {
  /** The files that the choices rest on. */
  readonly inputs = new Set<string>();

  constructor(
    private readonly program: string,
    private readonly isTrusted: boolean,
  ) {}

  /** The one that comes with Freshet and is nearest to this major version. */
  async shipped(wanted: number): Promise<Compiler> {
    const major = Math.min(Math.max(wanted, 5), 7);
    const folder = major === 7 ? dirname(dirname(this.program)) : join(shippedLibraries(), `${major}`);
    const path = major === 7 ? this.program : join(folder, 'lib', 'typescript.js');
    return { version: (await versionAt(folder)) ?? `${major}`, major, path, isShipped: true };
  }

  async of({ path, options }: Tsconfig): Promise<Compiler> {
    const home = await installedPackage(dirname(path), 'typescript');
    if (home) this.inputs.add(join(home, 'package.json'));
    const installed = home && (await versionAt(home));
    const own = installed && this.isTrusted && (await this.installed(home, installed));
    if (own) return own;
    const version = installed ?? (await this.declared(dirname(path)));
    if (!version) return this.shipped(areRefusedByNative(options) ? 5 : 7);
    const shipped = await this.shipped(majorOf(version));
    if (releaseOf(version) === releaseOf(shipped.version)) return shipped;
    const because = installed && !this.isTrusted ? 'untrusted' : 'not-installed';
    return { ...shipped, standsInFor: { version, because } };
  }

  private async installed(home: string, version: string): Promise<Compiler | undefined> {
    const major = majorOf(version);
    const native = major >= 7 ? await installedPackage(home, NATIVE_PACKAGE) : undefined;
    const path = native ? join(native, NATIVE_PROGRAM) : join(home, 'lib', 'typescript.js');
    return (native || major < 7) && (await isFile(path)) ? { version, major, path, isShipped: false } : undefined;
  }

  /** The least version that the nearest `package.json` with a word on it allows. */
  private async declared(folder: string): Promise<string | undefined> {
    for (const above of foldersUpFrom(folder)) {
      const { devDependencies, dependencies } = await jsonAt(join(above, 'package.json'));
      const range = [devDependencies, dependencies].filter(isRecord).find((one) => one.typescript)?.typescript;
      const version = /^[~^=v]?(\d+(\.\d+){0,2})/.exec(`${range}`)?.[1];
      if (version) return version;
    }
    return undefined;
  }
}
