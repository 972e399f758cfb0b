/** How the options of a project for TypeScript 6 or older are put to TypeScript 7, so that names lead to the same places. */

import { join } from 'node:path';
import { isRecord } from '../../../base/json.ts';
import type { Json } from './tsconfig.ts';

const REMOVED = [
  'baseUrl',
  'outFile',
  'out',
  'downlevelIteration',
  'importsNotUsedAsValues',
  'preserveValueImports',
  'suppressImplicitAnyIndexErrors',
  'suppressExcessPropertyErrors',
  'keyofStringsOnly',
  'noImplicitUseStrict',
  'noStrictGenericChecks',
  'charset',
];
const ALWAYS_ON = ['esModuleInterop', 'allowSyntheticDefaultImports', 'alwaysStrict'];

const word = (value: unknown): string => (typeof value === 'string' ? value.toLowerCase() : '');
const hasOldTarget = ({ target }: Json): boolean => /^es[35]$/.test(word(target));
const hasOldModules = ({ module }: Json): boolean => /^(amd|umd|system|none)$/.test(word(module));

export function areRefusedByNative(options: Json): boolean {
  return (
    REMOVED.some((key) => options[key] !== undefined) ||
    ALWAYS_ON.some((key) => options[key] === false) ||
    hasOldTarget(options) ||
    hasOldModules(options) ||
    /^(node|node10|classic)$/.test(word(options.moduleResolution))
  );
}

function resolutionOf(options: Json, major: number): string {
  const given = word(options.moduleResolution);
  if (given) return given === 'node' ? 'node10' : given;
  if (hasOldModules(options)) return 'classic';
  const module = word(options.module) || (!options.target || hasOldTarget(options) ? 'commonjs' : 'es6');
  if (major >= 6 || /^(node|preserve)/.test(module)) return 'modern';
  return module === 'commonjs' ? 'node10' : 'classic';
}

/** The options to put over the project's own, or undefined if TypeScript 7 has no way to resolve imports alike. */
export function equivalentOptions(options: Json, major: number): Json | undefined {
  const resolution = resolutionOf(options, major);
  if (resolution === 'classic' || hasOldModules(options) || options.outFile) return undefined;
  const { baseUrl, strict = false, types = ['*'], libReplacement = true } = options;
  const paths = isRecord(options.paths) ? options.paths : {};
  const underBase = typeof baseUrl === 'string' && [...[paths['*'] ?? []].flat(), join(baseUrl, '*')];
  return {
    ...(major < 6 && { strict, types, libReplacement }),
    ...(hasOldTarget(options) && { target: 'es2015' }),
    ...(underBase && { baseUrl: null, paths: { ...paths, '*': underBase } }),
    ...(resolution === 'node10' && {
      moduleResolution: 'bundler',
      resolvePackageJsonExports: false,
      resolvePackageJsonImports: false,
    }),
  };
}
