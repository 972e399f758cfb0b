import { among, childrenOf, field } from '../common/grammar.ts';
import { type ImportRules, isUnderDirective, moduleIn, spanOf } from '../common/imports.ts';

export const imports: ImportRules = {
  read: (root) =>
    root.descendantsOfType('using_directive').flatMap((node) => {
      const [source, alias] = [childrenOf(node).at(-1), field(node, 'name')];
      if (!source) return [];
      const words = node.children.filter(among('global', 'static')).map(({ type }) => type);
      return {
        kind: 'import',
        form: words.join(' ') || undefined,
        ...moduleIn(source),
        span: spanOf(node),
        names: alias ? [{ kind: 'namespace', name: source.text, local: alias.text, span: spanOf(alias) }] : [],
        isConditional: isUnderDirective(node),
      };
    }),
  precedes: among('preproc_define', 'preproc_undef', 'extern_alias_directive', 'shebang_directive'),
  statementFor: (module) => `using ${module};`,
  leads: ({ form }) => Boolean(form?.startsWith('global')),
  sortKey: ({ module, form, names: [alias] }) =>
    alias
      ? `2${alias.local}`
      : `${Number(Boolean(form?.endsWith('static')))}${Number(!/^System\b/.test(module))}${module}`,
};
