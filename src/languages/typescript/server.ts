import type { ServerDefinition } from '../common/server.ts';
import { compilersOf, planOf } from './plan.ts';
import { shippedLibraries, shippedProgram } from './projects/compilers.ts';
import { typescriptImports } from './reach.ts';

export const server: ServerDefinition = {
  name: 'typescript',
  extensions: ['ts', 'mts', 'cts', 'tsx', 'js', 'jsx', 'mjs', 'cjs'],
  languageIds: { tsx: 'typescriptreact', jsx: 'javascriptreact' },
  otherSources: ['json'],
  projectFiles: ['tsconfig.json', 'tsconfig*.json', 'jsconfig.json', 'package.json'],
  program: shippedProgram,
  library: shippedLibraries,
  install:
    'It comes with Freshet, as an optional dependency of the package "typescript". Install Freshet again with those.',
  needsTrust: false,
  imports: typescriptImports,
  quoteMark: "'",
  // The members of a union stand in the order in which the compiler has met them.
  gistOf: (message) => (message.includes(' | ') ? `${message.split('\n')[0].split(/\W+/).sort()}` : message),
  looksBack: true,
  quickFiles: 100,
  opening: 'possible',
  tellsWhatItReads: true,
  compilers: compilersOf,
  plan: planOf,
};
