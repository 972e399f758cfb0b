import { join } from 'node:path';
import { extensionsOf } from '../../languages.ts';
import type { ServerDefinition } from '../definition.ts';

export const clangd: ServerDefinition = {
  name: 'c',
  extensions: extensionsOf('c'),
  projectFiles: ['compile_commands.json', 'compile_flags.txt', '.clangd'],
  program: () => 'clangd',
  install:
    'Install clangd with your package manager, as in: apt install clangd, brew install llvm, or winget install LLVM.LLVM',
  needsTrust: true,
  opening: 'needed',
  knowsOnlyOpenFiles: true,
  givesUpWith: 'fatal_too_many_errors',
  // Its background index does not follow changes on disk, and would write into the root.
  plan: async ({ root }) => ({
    args: ['--background-index=false', '--use-dirty-headers', '--log=error'],
    initializationOptions: { fallbackFlags: ['-ferror-limit=0'] },
    inputs: [join(root, 'build', 'compile_commands.json')],
  }),
};
