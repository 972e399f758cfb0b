import { execFileSync } from 'node:child_process';
import { test } from 'vitest';
import { findProgram } from '../../src/languages/common/programs.ts';
import { PROGRAMS } from './programs.ts';
import { sandbox } from './sandbox.ts';

export const restore = (box, project) =>
  execFileSync('dotnet', ['restore', box.at(project), '--disable-build-servers', '--source', box.root]);

/** A test that needs these programs. Without them it is skipped, except in CI. */
export function testWith(programs) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0 || process.env.CI) return (name, run) => test(name, run, 240_000);
  return (name, run) => test.skip(`${name} (${missing.join(' and ')} is not installed)`, run);
}

export function open(language, files = {}, options = {}) {
  const project = PROGRAMS[language];
  const box = sandbox({ ...project.files, [project.user(0)]: project.uses(0, 1), ...files }, options);
  if (language === 'csharp') restore(box, 'B');
  return withQuestions(box);
}

export function withQuestions(box) {
  return {
    ...box,
    /** Fails if the answer says that it is incomplete. */
    async related(symbol, relation) {
      const { results, complete, notes } = await box.data('find_references', { symbol, relation, max_results: 1e6 });
      if (!complete) throw new Error(notes.join('\n'));
      return results.map((row) => row.symbol ?? `${row.path}:${row.line}`);
    },
    errors: async (args) =>
      (await box.data('diagnostics', { severity: 'error', ...args })).results.map(
        ({ path, line }) => `${path}:${line}`,
      ),
    server: async () => (await box.data('status')).language_servers[0],
  };
}
