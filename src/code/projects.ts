import { basename } from 'node:path';
import { wildcardTest } from '../languages/common/project-files.ts';
import { MANIFESTS } from '../languages/registry.ts';
import type { SourceFile } from './source-file.ts';

export interface ProjectFacts {
  path: string;
  name: string;
  frameworks: string[];
  projects: string[];
  packages: string[];
}

/** Whether naming this file means the project of its folder. */
export function standsForProject(path: string): boolean {
  const fileName = basename(path);
  return MANIFESTS.some(({ name, otherFiles }) => wildcardTest([name])(fileName) || otherFiles?.test(fileName));
}

export function projectFacts({ path, text }: SourceFile): ProjectFacts {
  const fileName = basename(path);
  const facts = MANIFESTS.find((one) => wildcardTest([one.name])(fileName))?.read(text, fileName);
  const { name = '', frameworks = [], projects = [], packages = [] } = facts ?? {};
  return { path, name, frameworks, projects, packages };
}
