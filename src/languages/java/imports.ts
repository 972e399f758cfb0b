import { among, childrenOf, field } from '../common/grammar.ts';
import { type ImportRules, moduleIn, spanOf } from '../common/imports.ts';

export const imports: ImportRules = {
  read: (root) =>
    childrenOf(root, 'import_declaration').flatMap((node) => {
      const [path, star] = childrenOf(node);
      const name = path && (field(path, 'name') ?? path);
      if (!name) return [];
      return {
        kind: 'import',
        form: node.children.some(among('static')) ? 'static' : undefined,
        ...moduleIn(path),
        span: spanOf(node),
        names: [
          star
            ? { kind: 'star', name: '*', local: '', span: spanOf(star) }
            : { kind: 'named', name: name.text, local: name.text, span: spanOf(name) },
        ],
      };
    }),
  precedes: among('package_declaration'),
  statementFor: (module) => `import ${module};`,
  sortKey: ({ module, form }) => `${Number(!form)}${module}`,
};
