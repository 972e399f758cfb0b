/** What a project's manifest says, as it is written: nothing is run to find out. */
import { isRecord, parseJson } from '../../base/json.ts';

export interface ManifestFacts {
  name?: string;
  frameworks?: string[];
  projects?: string[];
  packages?: string[];
}

export interface Manifest {
  /** A wildcard for the file's name. */
  name: string;
  read(text: string, fileName: string): ManifestFacts;
  /** Matches the names of other files that stand for the project of their folder. */
  otherFiles?: RegExp;
  /** A file that lists projects. */
  solution?: { name: RegExp; projectsIn(path: string): Promise<string[]> };
}

export function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1]);
}

/** `key` is that of its map of dependencies. */
export function jsonManifest(name: string, key: string): Manifest {
  return {
    name,
    read(text) {
      try {
        const { name: own, engines, [key]: dependencies } = parseJson(text).value as Record<string, unknown>;
        const entries = isRecord(dependencies) ? Object.entries(dependencies) : [];
        const named = (isLocal: boolean): string[] =>
          entries.filter(([, range]) => /^(workspace|file|link):/.test(`${range}`) === isLocal).map(([one]) => one);
        return {
          name: typeof own === 'string' ? own : undefined,
          frameworks: isRecord(engines) ? Object.entries(engines).map((engine) => engine.join(' ')) : [],
          projects: named(true),
          packages: named(false),
        };
      } catch {
        return {};
      }
    },
  };
}

/** `versionKey` is the key that names the version of the language. */
export function tomlManifest(name: string, versionKey: string): Manifest {
  return {
    name,
    read(text) {
      const table = captured(
        /^\[(?:tool\.poetry\.)?dependencies\]\s*\n((?:[^[\n].*\n?|\n)*)/m.exec(text)?.[1] ?? '',
        /^([\w-]+)/gm,
      );
      const list = captured(/^dependencies\s*=\s*\[(.*?)\]\s*$/ms.exec(text)?.[1] ?? '', /"([\w.-]+)/g);
      const frameworks = captured(text, new RegExp(`^(${versionKey}\\s*=.*)`, 'gm')).map((line) =>
        line.replace(/\s*=\s*"|"\s*$/g, ' ').trim(),
      );
      return { name: /^name\s*=\s*"([^"]+)/m.exec(text)?.[1], frameworks, packages: [...table, ...list] };
    },
  };
}
