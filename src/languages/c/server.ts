import { join } from 'node:path';
import type { ServerDefinition } from '../common/server.ts';

/** It keeps the index of each file that it has had open, even a deleted one, and grows slower with them. */
const DELETIONS_PER_LOAD = 200;

export const server: ServerDefinition = {
  name: 'c',
  extensions: ['c', 'h', 'cpp', 'cc', 'cxx', 'hpp', 'hh', 'hxx'],
  projectFiles: ['compile_commands.json', 'compile_flags.txt', '.clangd'],
  program: () => 'clangd',
  install:
    'Install clangd with your package manager, as in: apt install clangd, brew install llvm, or winget install LLVM.LLVM',
  needsTrust: true,
  includesAnyFile: true,
  opening: 'needed',
  knowsOnlyOpenFiles: true,
  givesUpWith: 'fatal_too_many_errors',
  async plan({ root }) {
    let deleted = 0;
    return {
      // Its background index does not follow changes on disk, and would write into the root.
      args: ['--background-index=false', '--use-dirty-headers', '--log=error'],
      leavesTemporaryFiles: true,
      initializationOptions: { fallbackFlags: ['-ferror-limit=0'] },
      inputs: [join(root, 'build', 'compile_commands.json')],
      route: async ({ kind }) => (kind === 'deleted' && ++deleted >= DELETIONS_PER_LOAD ? 'reload' : 'send'),
    };
  },
};
