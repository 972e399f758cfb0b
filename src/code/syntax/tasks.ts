import type { Task } from '../../base/workers.ts';
import type { FileSyntax } from '../../languages/common/model.ts';
import type { Language } from '../../languages/language.ts';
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
    return withTree(language, text, (root, grammar) => extract(root, grammar, text));
  },
};

export const measuresTask: Task<SyntaxJob, { syntax: FileSyntax; measures: Measures[] }> = {
  name: 'measures',
  async run({ language, text }) {
    const { withTree } = await import('./parser.ts');
    return withTree(language, text, (root, grammar) => {
      const syntax = extract(root, grammar, text);
      return { syntax, measures: measureAll(root, syntax.declarations) };
    });
  },
};
