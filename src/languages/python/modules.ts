import type { Linking, ModuleRules } from '../common/modules.ts';
import { followUp, importFromPackage, importOfModule, isSpelledOut } from './file-moves.ts';
import { names } from './names.ts';
import { PythonResolver } from './resolver.ts';

/** Decorators that hand a function to a framework, which finds it only if its file is loaded. */
const REGISTERS =
  /^\s*@(?:[\w.]*(?:fixture|receiver|register\w*|task|route|command|hookimpl)\b|register\.|(?:app|router|bp|api)\.)/m;

const linking: Linking = {
  isOpen: true,
  failsInCycles: () => true,
  namespaceFor(module, like, free) {
    const [top, last] = [module.split('.')[0], module.slice(module.lastIndexOf('.') + 1)];
    if (isSpelledOut(like) && (top === like.name.local || free(top) === top))
      return { shape: importOfModule(module), qualifier: module };
    const local = free(last || 'package');
    return { shape: importFromPackage(module, local), qualifier: local };
  },
  takesUnnamed: /import\s+\*|patch/,
  starCovers: (name, { exports }) =>
    exports.length > 0 ? exports.some((list) => list.names.some((one) => one.name === name)) : !name.startsWith('_'),
  isRegistered: ({ file, declaration: { attributes } }) =>
    attributes !== undefined && REGISTERS.test(file.text.slice(...attributes)),
};

export const modules: ModuleRules = {
  resolver: (host) => new PythonResolver(host),
  names,
  linking,
  followUp: (move) => followUp(move, { ...move, linking }),
  ownFolder: /\bdirname\((?:[\w.]+\(__file__\)|__file__)\)|\(__file__\)(?:\.\w+\(\))?\.parent\b/,
};
