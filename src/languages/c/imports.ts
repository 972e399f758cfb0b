import { field } from '../common/grammar.ts';
import { type ImportRules, isUnderDirective, moduleIn, standingOf } from '../common/imports.ts';

/** There is no `sortKey`, since the order of includes can matter. */
export const imports: ImportRules = {
  read: (root) =>
    root.descendantsOfType('preproc_include').flatMap((node) => {
      const path = field(node, 'path');
      if (!path) return [];
      const form = { '<': 'system', '"': 'quoted' }[path.text[0]];
      return {
        kind: 'import',
        form,
        ...moduleIn(path, form !== undefined),
        span: [node.startIndex, path.endIndex],
        names: [],
        scope: standingOf(node, ['function_definition', 'initializer_list', 'enumerator_list'], []).scope,
        isConditional: isUnderDirective(node),
      };
    }),
  // A macro may choose what the headers declare.
  precedes: ({ text }) =>
    /^#\s*(pragma once|(define|undef) \w+( \w+)?|ifndef (\w+)\s+#define \4\b.*\s+#endif.*)\s*$/.test(text),
  statementFor: (module) => `#include ${/^["<]/.test(module) ? module : `<${module}>`}`,
  print: ({ module, form }) => `#include ${form === 'system' ? `<${module}>` : form ? `"${module}"` : module}`,
};
