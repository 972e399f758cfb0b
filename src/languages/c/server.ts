import type { ServerDefinition } from '../common/server.ts';
import { Commands } from './commands.ts';
import { DEFAULT_STANDARD } from './flags.ts';
import { inactiveIn } from './inactive.ts';
import { Judge } from './judge.ts';

/** It keeps the index of each file that it has had open, even a deleted one, and grows slower with them. */
const DELETIONS_PER_LOAD = 200;

export const server: ServerDefinition = {
  name: 'c',
  extensions: ['c', 'h', 'cpp', 'cc', 'cxx', 'hpp', 'hh', 'hxx'],
  otherSources: ['inc', 'inl', 'def', 'ipp', 'tcc', 'tpp'],
  projectFiles: ['compile_commands.json', 'compile_flags.txt', '.clangd'],
  program: () => 'clangd',
  install:
    'Install clangd with your package manager, as in: apt install clangd, brew install llvm, or winget install LLVM.LLVM',
  needsTrust: true,
  includesAnyFile: true,
  opening: 'needed',
  knowsOnlyOpenFiles: true,
  givesUpWith: 'fatal_too_many_errors',
  async plan(project) {
    const commands = new Commands();
    await commands.find(project.root, project.sourceFiles, project.projectFiles);
    const judge = new Judge(project, commands);
    // These flags are for both languages, and C has no such standard.
    const standard = project.sourceFiles.some((path) => path.endsWith('.c')) ? [] : [DEFAULT_STANDARD];
    let deleted = 0;
    return {
      // Its background index does not follow changes on disk, and would write into the root.
      args: ['--background-index=false', '--use-dirty-headers', '--log=error'],
      leavesTemporaryFiles: true,
      initializationOptions: { fallbackFlags: ['-ferror-limit=0', ...standard] },
      inputs: commands.inputs,
      judge: (file, examination) => judge.errorsOf(file, examination),
      caveat: (path) => judge.caveat(path),
      leftOutOf: (path) => judge.leftOutOf(path),
      takenIn: (_link, changes) => void judge.takeIn(changes),
      inactiveIn,
      route: async ({ kind }) => (kind === 'deleted' && ++deleted >= DELETIONS_PER_LOAD ? 'reload' : 'send'),
    };
  },
};
