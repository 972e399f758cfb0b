import { C_KEYWORDS, lineComments } from '../common/edits.ts';
import { statedUnless, unlessPlainAndNot } from '../common/impact.ts';
import type { ParsedFile } from '../common/modules.ts';
import type { Language } from '../language.ts';
import { imports } from './imports.ts';
import { manifest } from './manifest.ts';
import { modules } from './modules.ts';
import { server } from './server.ts';
import { symbols } from './symbols.ts';

function globalUsingsOf({ text, syntax }: ParsedFile): string {
  return syntax.imports.flatMap(({ span }) => (text.startsWith('global', span[0]) ? text.slice(...span) : [])).join();
}

export const csharp: Language = {
  id: 'csharp',
  family: 'csharp',
  title: 'C#',
  aliases: ['c#', 'cs'],
  extensions: server.extensions,
  neighbours: ['razor', 'cshtml', 'xaml', 'axaml', 'aspx', 'fs', 'vb', 'csx'],
  manifest,
  syntax: {
    wasm: 'tree-sitter-c-sharp/tree-sitter-c_sharp',
    grammar: async () => (await import('./syntax.ts')).csharp,
  },
  symbols,
  imports,
  modules,
  edits: {
    keywords: `${C_KEYWORDS} abstract as base bool byte catch char checked class decimal delegate double event explicit extern false finally fixed float foreach goto implicit in int interface internal is lock long namespace new null object operator out override params private protected public readonly ref sbyte sealed short sizeof stackalloc static string struct this throw true try typeof uint ulong unchecked unsafe ushort using virtual volatile`,
    hasDirectives: true,
    isGenerated: (path) => /\.(g|g\.i|designer|generated)\.cs$/i.test(path),
    docComment: lineComments('///'),
    optionalSuffix: 'Attribute',
  },
  impact: {
    statesItsType: statedUnless(/\bconst\b/),
    shapesItsType: unlessPlainAndNot(
      /^(Add|Deconstruct|Dispose(Async)?|Get(Async)?Enumerator|GetAwaiter|GetResult|GetPinnableReference|MoveNext(Async)?|Slice|Select(Many)?|Where|(Group)?Join|GroupBy|(Order|Then)By(Descending)?|Cast)$/,
    ),
    widerEffect: (before, after) => (globalUsingsOf(before) === globalUsingsOf(after) ? undefined : 'all'),
  },
  server,
};
