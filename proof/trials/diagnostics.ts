// `diagnostics` beside the checker, on the clean tree and after errors that another program writes.
import { dirname } from 'node:path';
import { isUnder } from '../checkers/checker.ts';
import type { Reply } from '../client.ts';
import { byAge, compareDiagnostics } from '../compare.ts';
import { type Declaration, withParameter } from '../declarations.ts';
import type { Language } from '../languages.ts';
import type { Verdict } from '../problem.ts';
import type { Judged, Subject, Trial } from './trial.ts';

/** A larger folder may take a checker longer than a call has. The root shows that, once. */
const MAX_SCOPE_FILES = 400;

interface Plant {
  what: string;
  needsParameters?: boolean;
  write(text: string, target: Declaration, language: Language): string;
}

const PLANTS: Plant[] = [
  {
    what: 'a required first parameter was added to',
    needsParameters: true,
    write: (text, target, language) => withParameter(text, target, language.parameter(target.path)),
  },
  {
    what: 'an unknown name was used at the end of the file of',
    write: (text, _, { unknownName }) => `${text}\n${unknownName}\n`,
  },
  {
    what: 'the suffix "Gone" was given to only the declaration of',
    write: (text, { at, name }) => `${text.slice(0, at + name.length)}Gone${text.slice(at + name.length)}`,
  },
  {
    what: 'a value of the wrong type was put at the end of the file of',
    write: (text, { path }, language) => `${text}\n${language.wrongType(path)}\n`,
  },
];

function judged(subject: Subject, scope: string, reply: Reply, verdict: Verdict, setting?: string): Judged {
  if (reply.isRefusal) return { reply, setting };
  const disagreement = compareDiagnostics(reply.errors, verdict, {
    isInScope: (path) => subject.files.has(path) && isUnder(scope, path),
    // Once the tree is broken, such a file may have a true error.
    isInNoProject: (path) => verdict === subject.clean && subject.inNoProject.has(path),
    slack: subject.judge.checker.slack,
  });
  return { reply, setting, ...disagreement };
}

/** The largest folder below the root, around a file, in which the checker looks at every source. */
function widestChecked({ files, language, clean }: Subject, path: string): string {
  const fits = (folder: string): boolean => {
    const sources = [...files].filter((one) => language.files.test(one) && isUnder(folder, one));
    return sources.length <= MAX_SCOPE_FILES && sources.every((one) => clean.covered.has(one));
  };
  let widest = dirname(path);
  while (dirname(widest) !== '.' && fits(dirname(widest))) widest = dirname(widest);
  return widest;
}

/** The root is asked about once, as its answer would only repeat. A file comes first, before all has been loaded. */
export const clean: Trial = async (subject, random, round) => {
  const path = subject.symbols.pick(random)?.path;
  const scopes = new Set([...(path ? [path, dirname(path)] : []), ...(round === 1 ? ['.'] : [])]);
  if (round > 1) scopes.delete('.');
  const outcomes: Judged[] = [];
  for (const scope of scopes)
    outcomes.push(judged(subject, scope, await subject.freshet.diagnostics(scope), subject.clean));
  return outcomes;
};

export const planted: Trial = async (subject, random, round) => {
  const { freshet, tree, judge, symbols, language } = subject;
  const plant = PLANTS[(round - 1) % PLANTS.length];
  const target = symbols.pick(random, ({ slot }) => !plant.needsParameters || slot !== undefined);
  if (!target) return [];
  const setting = `From outside, ${plant.what} ${target.name} at ${target.path}:${target.line}.`;
  tree.write(target.path, plant.write(symbols.textOf(target), target, language));
  const widest = (path: string): string => widestChecked(subject, path);
  // One call follows the write at once, before the checker gives a stale server the time to catch up.
  const first = random.pick([target.path, dirname(target.path), widest(target.path)]);
  const replies = new Map([[first, await freshet.diagnostics(first)]]);
  const verdict = await judge.check(tree);
  const broken = byAge(subject.clean.errors, verdict.errors).added.map(({ path }) => path);
  const elsewhere = broken.filter((path) => path !== target.path && subject.files.has(path));
  const file = elsewhere.length > 0 ? random.pick(elsewhere) : target.path;
  for (const scope of [file, dirname(file), widest(file), widest(target.path)])
    if (!replies.has(scope)) replies.set(scope, await freshet.diagnostics(scope));
  tree.restore();
  return [...replies].map(([scope, reply]) => judged(subject, scope, reply, verdict, setting));
};
