// Copies of real projects that a benchmark may edit.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { smallTree } from '../trees/small.ts';
import { PROJECT_DIR, withScratch } from './work.ts';

export const TSCONFIG = {
  compilerOptions: {
    strict: true,
    target: 'es2020',
    module: 'esnext',
    moduleResolution: 'bundler',
    noEmit: true,
    types: [],
  },
  include: ['src'],
};

export const OPERATE = { name: 'operate', path: 'src/internal/util/lift.ts' };

export function withRxjs<T>(use: (root: string) => Promise<T>): Promise<T> {
  return withScratch((root) => {
    cpSync(smallTree().root, root, { recursive: true, filter: (path) => !/tsconfig/.test(path) });
    writeFileSync(join(root, 'tsconfig.json'), JSON.stringify(TSCONFIG));
    writeFileSync(join(root, 'package.json'), '{}');
    return use(root);
  });
}

/** As a project for TypeScript 5.6, with options that 7 has lost. */
export function withOlderRxjs<T>(moduleResolution: string, use: (root: string) => Promise<T>): Promise<T> {
  return withRxjs((root) => {
    const compilerOptions = { ...TSCONFIG.compilerOptions, moduleResolution, baseUrl: '.' };
    writeFileSync(join(root, 'tsconfig.json'), JSON.stringify({ ...TSCONFIG, compilerOptions }));
    mkdirSync(join(root, 'node_modules'));
    symlinkSync(join(PROJECT_DIR, 'node_modules/typescript-5.6'), join(root, 'node_modules/typescript'), 'junction');
    return use(root);
  });
}
