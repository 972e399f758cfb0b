import type { MatchOptions } from '../names/text-pattern.ts';

/** What the modifiers before a term ask for. `wildcards` is undefined until one forces it on or off. */
export interface Modifiers extends MatchOptions {
  only?: 'files' | 'folders';
  path?: boolean;
  regex?: boolean;
  negated?: boolean;
}

const SWITCHES: [names: string, fields: (keyof Modifiers)[]][] = [
  ['case', ['caseSensitive']],
  ['diacritics', ['diacritics']],
  ['path', ['path']],
  ['regex', ['regex']],
  ['wfn wholefilename exact whole', ['atStart', 'atEnd']],
  ['ww wholeword wholewords', ['wordStart', 'wordEnd']],
  ['prefix', ['wordStart']],
  ['suffix', ['wordEnd']],
  ['wildcards', ['wildcards']],
  ['ignorepunc ignorepunctuation', ['ignorePunctuation']],
  ['ignorews ignorewhitespace', ['ignoreSpace']],
  // A hint for speed. ASCII names take the fast way here in any case.
  ['ascii utf8', []],
];

export const MODIFIERS = new Map<string, Modifiers>([
  ['file', { only: 'files' }],
  ['files', { only: 'files' }],
  ['folder', { only: 'folders' }],
  ['folders', { only: 'folders' }],
  ['nofileonly', { only: undefined }],
  ['nofolderonly', { only: undefined }],
  ['not', { negated: true }],
]);
for (const [names, fields] of SWITCHES) {
  for (const name of names.split(' ')) {
    MODIFIERS.set(name, Object.fromEntries(fields.map((field) => [field, true])));
    MODIFIERS.set(`no${name}`, Object.fromEntries(fields.map((field) => [field, false])));
  }
}
