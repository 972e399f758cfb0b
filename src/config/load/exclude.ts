/** The section `exclude`. Whatever may have cost one of its rules is a fault, which withholds all contents. */

import picomatch from 'picomatch';
import { UserError } from '../../base/errors.ts';
import { isRecord } from '../../base/json.ts';
import { type ExcludeRule, Exclusions, type PathTest } from '../../policy/exclusions.ts';
import { delimitedRegex } from '../../policy/patterns.ts';
import { type ConfigProblem, describeProblem } from '../model.ts';
import { isListKey, isMerged, isSpelledLike, keysOf, nestedExcludes } from './exclude-slips.ts';
import type { Place } from './place.ts';
import type { Reader } from './reader.ts';

export interface RootConfig {
  files: Place[];
  rules: Map<string, ExcludeRule>;
  faults: ConfigProblem[];
  /** Some file is broken, and has no last good version. */
  isBroken: boolean;
}

/** A glob may begin at any folder, unless it begins with `/` or `./`. */
function patternTest(pattern: string): PathTest {
  const bare = (path: string): string => path.replace(/\/$/, '');
  // `/build/` is both a delimited pattern and a glob; as a pattern it hides more.
  const regex = delimitedRegex(pattern);
  if (regex) return (path) => regex.test(bare(path));
  const glob = bare(pattern.replaceAll('\\', '/'));
  const matches = picomatch(/^\.?\//.test(glob) ? glob.replace(/^\.?\//, '') : `**/${glob}`, {
    dot: true,
    nonegate: true,
  });
  return (path) => matches(bare(path).normalize());
}

function pathTest(typed: string): PathTest {
  const part = typed.replaceAll('\\', '/').replace(/^\.\//, '/');
  return (path) => `/${path}`.normalize().includes(part);
}

/** What is under `key`, and under any slip for it: a typo must not uncover files. */
function spelledLike(place: Place, key: string): Place[] {
  return keysOf(place)
    .filter((written) => isSpelledLike(written, key))
    .map((written) => place.at(written));
}

function reportMisplaced(file: Place): void {
  for (const place of nestedExcludes(file))
    place.report('exclude has no effect here. Move it to the top level; a source takes notPath.');
  const sections = spelledLike(file, 'exclude');
  for (const key of sections.length > 0 ? keysOf(file).filter(isListKey) : [])
    file.at(key).report(`${key} has no effect here. Indent it under exclude.`);
  for (const section of sections) {
    for (const key of keysOf(section).filter((written) => !isListKey(written)))
      section.at(key).report(`exclude: The key "${key}" is not known. It takes patterns and paths.`);
  }
}

async function rulesOf(
  file: Place,
  root: string | undefined,
  encodingDoubt: string | undefined,
): Promise<[string, ExcludeRule][]> {
  const rules: [string, ExcludeRule][] = [];
  for (const section of spelledLike(file, 'exclude')) {
    const kinds = [
      { lists: isRecord(section.value) ? spelledLike(section, 'patterns') : [section], testOf: patternTest },
      { lists: spelledLike(section, 'paths'), testOf: pathTest },
    ];
    for (const [kind, { lists, testOf }] of kinds.entries()) {
      for (const entry of lists.flatMap((list) => (Array.isArray(list.value) ? list.items() : list))) {
        if (typeof entry.value !== 'object' && entry.word === '') continue;
        const test = await entry.attempt('exclude', () => {
          if (/^[./\\]*$/.test(entry.word)) throw new UserError('Expected a pattern or a path.');
          if (isMerged(entry) || (lists.includes(entry) && entry.word.startsWith('-')))
            throw new UserError('Give each entry a line of its own that begins with "- ", and indent them all alike.');
          if (encodingDoubt && /[^\0-\x7f]/.test(entry.word))
            throw new UserError(`This entry may have been misread. ${encodingDoubt} Save it as UTF-8.`);
          return testOf(entry.word.normalize());
        });
        if (test) rules.push([JSON.stringify([root, kind, entry.word]), { test, root }]);
      }
    }
  }
  return rules;
}

/** Reads the config files of one root, and their `exclude`. `root` is given for any but the config's own. */
export async function readRootConfig(reader: Reader, candidates: string[], root?: string): Promise<RootConfig> {
  const config: RootConfig = { files: [], rules: new Map(), faults: [], isBroken: false };
  for (const path of candidates) {
    const file = await reader.config(path);
    const breakage = reader.breakages.get(path);
    // A PHP config cannot be mended, only replaced. It is read last, so its replacement is known by now.
    const isReplaced = path.endsWith('.php') && config.files.some((other) => spelledLike(other, 'exclude').length > 0);
    if (breakage?.mayHideMore && !isReplaced) config.faults.push(breakage.problem);
    config.isBroken ||= file === 'broken' && !path.endsWith('.php');
    if (!file || file === 'broken') continue;
    config.files.push(file);
    const known = reader.problems.length;
    reportMisplaced(file);
    for (const [key, rule] of await rulesOf(file, root, reader.encodingDoubts.get(path))) config.rules.set(key, rule);
    config.faults.push(...reader.problems.slice(known));
  }
  return config;
}

/** While anything is wrong, all that was hidden before stays hidden. */
export function exclusionsOf(configs: RootConfig[], bases: string[], earlier: Exclusions): Exclusions {
  const [fault] = configs.flatMap(({ faults }) => faults);
  const rules = new Map(configs.flatMap((config) => [...config.rules]));
  const exclusions = new Exclusions(rules, bases, fault && describeProblem(fault));
  return fault || configs.some(({ isBroken }) => isBroken) ? exclusions.keeping(earlier) : exclusions;
}
