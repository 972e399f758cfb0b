/** The section `exclude`. Whatever may have cost one of its rules is a fault, which withholds all contents. */

import { UserError } from '../../base/errors.ts';
import { isRecord, lineAndColumn } from '../../base/json.ts';
import { type ExcludeRule, Exclusions, type PathTest } from '../../policy/exclusions.ts';
import { type ConfigProblem, describeProblem } from '../model.ts';
import type { ConfigNode } from './config-node.ts';
import { entryTest } from './exclude-entries.ts';
import type { EntryKind } from './exclude-readings.ts';
import {
  excludesInText,
  isListKey,
  isQuoted,
  isSectionKey,
  isSpelledLike,
  keysOf,
  LIST_KEY,
  nestedExcludes,
  orphanedLists,
  slipsInText,
} from './exclude-slips.ts';
import { folderOf, type Reader } from './reader.ts';

export interface RootConfig {
  files: ConfigNode[];
  rules: Map<string, ExcludeRule>;
  faults: ConfigProblem[];
  /** Some file is broken, and has no last good version. */
  isBroken: boolean;
}

/** What is under `key`, and under any slip for it: a typo must not uncover files. */
function spelledLike(place: ConfigNode, key: string): ConfigNode[] {
  return keysOf(place)
    .filter((written) => isSpelledLike(written, key))
    .map((written) => place.at(written));
}

function sectionKeysOf(file: ConfigNode): string[] {
  return keysOf(file).filter(isSectionKey);
}

function reportMisplaced(file: ConfigNode, problems: ConfigProblem[]): void {
  const { path, text } = file.file;
  for (const { offset, message } of slipsInText(file.file))
    problems.push({ severity: 'error', file: path, ...lineAndColumn(text, offset), message });
  for (const place of nestedExcludes(file))
    place.report('exclude has no effect here. Move it to the top level; a source takes notPath.');
  const sections = sectionKeysOf(file).map((key) => file.at(key));
  const atTop = keysOf(file).filter((one) => (sections.length > 0 ? isListKey(one) : LIST_KEY.test(one)));
  for (const [key, parent] of [...atTop.map((one) => [one, file] as const), ...orphanedLists(file)])
    parent.at(key).report(`${key} has no effect here. Indent it under exclude.`);
  for (const section of sections) {
    for (const key of keysOf(section).filter((written) => !isListKey(written)))
      section.at(key).report(`exclude: The key "${key}" is not known. It takes patterns and paths.`);
  }
}

function listsOf(file: ConfigNode): [EntryKind, ConfigNode][] {
  return sectionKeysOf(file).flatMap((key): [EntryKind, ConfigNode][] => {
    const section = file.at(key);
    if (!isRecord(section.value)) return [[/path/i.test(key) ? 'paths' : 'patterns', section]];
    return (['patterns', 'paths'] as const).flatMap((kind) =>
      spelledLike(section, kind).map((list): [EntryKind, ConfigNode] => [kind, list]),
    );
  });
}

async function testsOf(file: ConfigNode, reader: Reader): Promise<[string, PathTest][]> {
  const encodingDoubt = reader.encodingDoubts.get(file.file.path);
  const inText = sectionKeysOf(file).length > 0 ? [] : excludesInText(file);
  for (const { block } of inText)
    block.report(
      'This text ends in an exclude, which hides its files. Move it to the top level or, if it is an example, put it in a code fence.',
      'warning',
    );
  const tests: [string, PathTest][] = [];
  for (const [kind, list] of [file, ...inText.map(({ section }) => section)].flatMap(listsOf)) {
    for (const entry of Array.isArray(list.value) ? list.items() : [list]) {
      if (typeof entry.value !== 'object' && entry.word === '') continue;
      const test = await entry.attempt('exclude', () => {
        if (encodingDoubt && /[^\0-\x7f]/.test(entry.word))
          throw new UserError(`This entry may have been misread. ${encodingDoubt} Save it as UTF-8.`);
        return entryTest(entry, kind, reader.reach.root, entry === list);
      });
      if (test) tests.push([`${kind} ${isQuoted(entry)} ${entry.word}`, test]);
    }
  }
  return tests;
}

/** The rules hold from each of `roots`. Undefined stands for every root. */
async function addRules(
  config: RootConfig,
  file: ConfigNode,
  reader: Reader,
  roots: (string | undefined)[],
): Promise<void> {
  const known = reader.problems.length;
  reportMisplaced(file, reader.problems);
  for (const [key, test] of await testsOf(file, reader))
    for (const root of roots) config.rules.set(JSON.stringify([root, key]), { test, root });
  config.faults.push(...reader.problems.slice(known).filter(({ severity }) => severity === 'error'));
}

/** Reads the config files of one root, and their `exclude`. `root` is given for any but the config's own. */
export async function readRootConfig(reader: Reader, candidates: string[], root?: string): Promise<RootConfig> {
  const config: RootConfig = { files: [], rules: new Map(), faults: [], isBroken: false };
  for (const path of candidates) {
    const file = await reader.config(path);
    const breakage = reader.breakages.get(path);
    // A PHP config cannot be mended, only replaced. It is read last, so its replacement is known by now.
    const isReplaced = path.endsWith('.php') && config.files.some((other) => sectionKeysOf(other).length > 0);
    if (breakage?.mayHideMore && !isReplaced) config.faults.push(breakage.problem);
    config.isBroken ||= file === 'broken' && !path.endsWith('.php');
    if (!file || file === 'broken') continue;
    config.files.push(file);
    await addRules(config, file, reader, [root]);
  }
  return config;
}

/** Adds the `exclude` of imported files, also as seen from their own folders. One that cannot be read at all is like one that is missing. */
export async function addImported(
  config: RootConfig,
  reader: Reader,
  imported: ReadonlyMap<string, ConfigNode | 'broken'>,
): Promise<void> {
  for (const [path, file] of imported) {
    const breakage = reader.breakages.get(path);
    if (breakage?.mayHideMore && breakage.wasRead) config.faults.push(breakage.problem);
    if (file !== 'broken' && sectionKeysOf(file).length > 0)
      await addRules(config, file, reader, [undefined, folderOf(file)]);
  }
}

/** While anything is wrong, all that was hidden before stays hidden. */
export function exclusionsOf(configs: RootConfig[], bases: string[], earlier: Exclusions): Exclusions {
  const [fault] = configs.flatMap(({ faults }) => faults);
  const rules = new Map(configs.flatMap((config) => [...config.rules]));
  const exclusions = new Exclusions(rules, bases, fault && describeProblem(fault));
  return fault || configs.some(({ isBroken }) => isBroken) ? exclusions.keeping(earlier) : exclusions;
}
