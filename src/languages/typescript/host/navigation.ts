/** Definitions, references and implementations, across projects. */

import type TS from 'typescript-5.9';
import type * as lsp from 'vscode-languageserver-protocol';
import type { Held, Services } from './services.ts';

interface FileOffset {
  path: string;
  at: number;
}

/** What one program knows: the places that were asked for, and the declarations from which others may know more. */
type Search<T> = (held: Held, at: number) => { found: readonly T[]; declarations?: TS.DocumentSpan[] };

/** What is exported like this is imported under any name. */
const NAMELESS_EXPORT = /\bdefault\b|\bexport\s*=|\bmodule\.exports\b/;

/** The words of which a project has to hold one, if it is to know more than these places. An empty word is in any text. */
function wordsAt({ disk }: Services, { fileName, textSpan: { start, length } }: TS.DocumentSpan): string[] {
  const text = disk.readFile(fileName) ?? '';
  const around = text.slice(Math.max(text.lastIndexOf('\n', start), start - 60, 0), start + length + 12);
  return [text.slice(start, start + length), ...(NAMELESS_EXPORT.test(around) ? [''] : [])];
}

/** Asks the file's own project, and then each other one that may use what was found. */
export function acrossProjects<T extends TS.DocumentSpan>(
  services: Services,
  home: Held,
  at: number,
  search: Search<T>,
): T[] {
  const { places } = services;
  const keyOf = ({ fileName, textSpan }: TS.DocumentSpan): string => `${textSpan.start} ${places.pathOf(fileName)}`;
  const all = new Map<string, T>();
  const words = new Set<string>();
  const starts = new Map<string, FileOffset>([
    [`${at} ${places.pathOf(home.name)}`, { path: places.pathOf(home.name), at }],
  ]);
  const others = [...new Set([home.service, ...services.active, services.loose])];
  /** For each project, the places that it has been asked about or has found, by its own names for the files. */
  const covered = new Map(others.map((service) => [service, new Set<string>()]));

  const ask = (held: Held, offset: number): void => {
    const seen = covered.get(held.service) as Set<string>;
    if (seen.has(`${offset} ${held.name}`)) return;
    seen.add(`${offset} ${held.name}`);
    const { found, declarations = [] } = search(held, offset);
    for (const one of found.filter(({ fileName }) => !held.service.isDuplicate(fileName))) {
      seen.add(`${one.textSpan.start} ${one.fileName}`);
      if (!all.has(keyOf(one))) all.set(keyOf(one), one);
      for (const word of wordsAt(services, one)) words.add(word);
    }
    for (const one of declarations)
      starts.set(keyOf(one), { path: places.pathOf(one.fileName), at: one.textSpan.start });
  };

  ask(home, at);
  for (let known = 0; known < starts.size + words.size; ) {
    known = starts.size + words.size;
    for (const service of others) {
      // Files in no project are many and unrelated, so only a name brings them in.
      const wanted = [...words].filter((word) => word || service !== services.loose);
      if (service !== home.service && !service.mentions(wanted)) continue;
      for (const start of [...starts.values()])
        for (const held of services.heldBy(service, start.path)) ask(held, start.at);
    }
  }
  return [...all.values()];
}

const references: Search<TS.DocumentSpan> = ({ service, name }, at) => {
  const symbols = service.language.findReferences(name, at) ?? [];
  return {
    found: symbols.flatMap((symbol) => symbol.references),
    declarations: symbols.map(({ definition }) => definition).filter(({ kind }) => kind !== 'alias'),
  };
};

const implementations: Search<TS.DocumentSpan> = ({ service, name }, at) => ({
  found: service.language.getImplementationAtPosition(name, at) ?? [],
});

export function locations(
  services: Services,
  question: 'definition' | 'references' | 'implementation',
  home: Held,
  at: number,
): lsp.Location[] {
  const { places } = services;
  const found =
    question === 'definition'
      ? (home.service.language.getDefinitionAtPosition(home.name, at) ?? [])
      : acrossProjects(services, home, at, question === 'references' ? references : implementations);
  return found.map(({ fileName, textSpan }) => ({
    uri: places.uriOf(fileName),
    range: places.rangeOf(fileName, textSpan),
  }));
}
