import type { EditRules } from '../common/edits.ts';

export const edits: EditRules = {
  keywords:
    'False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield',
  emptyBlock: 'pass',
  topLevelSpacing: 2,
  redeclaringAttribute: /\.(setter|deleter|register)|overload/,
  epilogue: /^if __name__ ==/m,
  docComment: (text) => (/^[ru]?["']/.test(text.trim()) ? text : `"""${text.trim()}"""`),
};
