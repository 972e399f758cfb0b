import type { Task } from '../../base/workers.ts';
import type { NameUse } from '../../languages/common/late-binding.ts';
import type { FileSyntax } from '../../languages/common/model.ts';
import { type FileNames, readNames } from '../../languages/common/names.ts';
import type { Language } from '../../languages/language.ts';
import { languageNamed } from '../../languages/registry.ts';
import { extract } from './extract.ts';
import { type Measures, measureAll } from './measure.ts';

export interface SyntaxJob {
  language: Language['id'];
  text: string;
}

export const syntaxTask: Task<SyntaxJob, FileSyntax> = {
  name: 'syntax',
  async run({ language, text }) {
    const { withTree } = await import('./parser.ts');
    return withTree(language, text, (root, grammar) => extract(root, grammar, text, languageNamed(language)?.imports));
  },
};

export const usesTask: Task<SyntaxJob & { name: string; offsets: number[] }, NameUse[]> = {
  name: 'uses',
  async run({ language, text, name, offsets }) {
    const { withTree } = await import('./parser.ts');
    const read = await languageNamed(language)?.symbols.lateBinding?.reader();
    return withTree(language, text, (root) => read?.(root, text, name, offsets) ?? []);
  },
};

export const measuresTask: Task<SyntaxJob, { syntax: FileSyntax; measures: Measures[] }> = {
  name: 'measures',
  async run({ language, text }) {
    const { withTree } = await import('./parser.ts');
    return withTree(language, text, (root, grammar) => {
      const syntax = extract(root, grammar, text, languageNamed(language)?.imports);
      return { syntax, measures: measureAll(root, syntax.declarations) };
    });
  },
};

export const namesTask: Task<SyntaxJob, FileNames | undefined> = {
  name: 'names',
  async run({ language, text }) {
    const rules = languageNamed(language)?.modules?.names;
    const { withTree } = await import('./parser.ts');
    return rules && withTree(language, text, (root) => readNames(root, rules, text));
  },
};
