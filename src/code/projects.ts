/** What a project's manifest says, as it is written: nothing is run to find out. */

import { basename } from 'node:path';
import { isRecord, parseJson } from '../base/json.ts';
import { withoutExtension } from '../base/paths.ts';
import type { SourceFile } from './source-file.ts';

export const MANIFESTS = [
  '*.csproj',
  'package.json',
  'pyproject.toml',
  'go.mod',
  'Cargo.toml',
  'pom.xml',
  'composer.json',
];

export interface ProjectFacts {
  path: string;
  name: string;
  frameworks: string[];
  projects: string[];
  packages: string[];
}

type Facts = Partial<Omit<ProjectFacts, 'path'>>;

function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1]);
}

function fromJson(text: string): Facts {
  try {
    const { name, dependencies, require, engines } = parseJson(text).value as Record<string, unknown>;
    const entries = [dependencies, require].flatMap((map) => (isRecord(map) ? Object.entries(map) : []));
    const named = (isLocal: boolean): string[] =>
      entries.filter(([, range]) => /^(workspace|file|link):/.test(`${range}`) === isLocal).map(([key]) => key);
    const frameworks = isRecord(engines) ? Object.entries(engines).map((engine) => engine.join(' ')) : [];
    return {
      name: typeof name === 'string' ? name : undefined,
      frameworks,
      projects: named(true),
      packages: named(false),
    };
  } catch {
    return {};
  }
}

function factsIn(name: string, text: string): Facts {
  if (name.endsWith('.json')) return fromJson(text);
  if (name === 'go.mod') {
    return {
      name: /^module (\S+)/m.exec(text)?.[1],
      frameworks: captured(text, /^(go \S+)/gm),
      packages: captured(text, /^(?:require |\t)(\S+) v\S+\s*$/gm),
    };
  }
  if (name === 'pom.xml') {
    const [own, ...packages] = captured(text.replace(/<(parent|build)>.*?<\/\1>/gs, ''), /<artifactId>([^<]+)/g);
    return { name: own, packages };
  }
  if (name.endsWith('.toml')) {
    const table = captured(
      /^\[(?:tool\.poetry\.)?dependencies\]\s*\n((?:[^[\n].*\n?|\n)*)/m.exec(text)?.[1] ?? '',
      /^([\w-]+)/gm,
    );
    const list = captured(/^dependencies\s*=\s*\[(.*?)\]\s*$/ms.exec(text)?.[1] ?? '', /"([\w.-]+)/g);
    const frameworks = captured(text, /^((?:requires-python|edition)\s*=.*)/gm).map((line) =>
      line.replace(/\s*=\s*"|"\s*$/g, ' ').trim(),
    );
    return { name: /^name\s*=\s*"([^"]+)/m.exec(text)?.[1], frameworks, packages: [...table, ...list] };
  }
  const xml = text.replace(/<!--.*?-->/gs, '');
  return {
    name: withoutExtension(name),
    frameworks: captured(xml, /<TargetFramework(?:s|Version)?\b[^>]*>([^<]+)/g).flatMap((list) => list.split(';')),
    projects: captured(xml, /<ProjectReference\s[^>]*?Include="(?:[^"]*[\\/])?([^"\\/]+)\.\w+"/g),
    packages: captured(xml, /<PackageReference\s[^>]*?Include="([^"]+)"/g),
  };
}

export function projectFacts({ path, text }: SourceFile): ProjectFacts {
  const { name = '', frameworks = [], projects = [], packages = [] } = factsIn(basename(path), text);
  return { path, name, frameworks, projects, packages };
}
