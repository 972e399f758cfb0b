/** The errors of C and C++ files, as the project's build would give them. */
import { basename, dirname, relative } from 'node:path';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import type { Gap } from '../../base/gaps.ts';
import { withSlashes } from '../../base/paths.ts';
import type { Change } from '../../watch/change-log.ts';
import { NotJudged } from '../common/failure.ts';
import type { Span } from '../common/model.ts';
import type { Examination, Project } from '../common/server.ts';
import type { SourceText } from '../common/source.ts';
import { type Command, type Commands, type Database, hasOtherInputs, includeFoldersOf } from './commands.ts';
import { asTheBuildSees, CPP_SOURCE, isMissingInclude } from './flags.ts';
import { type Compiled, compileInContext, compileInFull, ONCE } from './in-context.ts';
import { inactiveIn, LINE_BREAK } from './inactive.ts';
import { INCLUDE, Includers, type Unit } from './includers.ts';
import { type ContentsOf, Verdicts } from './verdicts.ts';

const UNIT = /\.(c|cpp|cc|cxx)$/i;
/** Each costs a compile. */
const MAX_INCLUDERS = 4;
const NO_DATABASE =
  'Its includes are not found without the flags of the build. Write a compile_commands.json, as cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON or bear -- make does, in the root or in build.';

export class Judge {
  private readonly includers: Includers;
  private readonly sources: Set<string>;
  /** What the last verdict on each file has left out. */
  private readonly limits = new Map<string, { inactive: Span[]; isCut: boolean }>();
  private readonly verdicts = new Verdicts();

  constructor(
    private readonly project: Project,
    private readonly commands: Commands,
  ) {
    this.includers = new Includers(project.root);
    this.sources = new Set(project.sourceFiles);
  }

  takeIn(changes: Change[]): void {
    this.includers.takeIn(changes);
    this.limits.clear();
    for (const { path, kind } of changes) {
      if (kind === 'deleted') this.sources.delete(path);
      else this.sources.add(path);
    }
  }

  leftOutOf(path: string): Span[] | undefined {
    return this.limits.get(path)?.inactive;
  }

  caveat(path: string): Gap | undefined {
    if (!this.limits.get(path)?.isCut) return undefined;
    return {
      code: 'unresolved',
      places: [this.shown(path)],
      message: (files) => `A compiler stops at an include that it cannot find, so the rest of ${files} was not judged.`,
    };
  }

  async errorsOf(file: SourceText, examination: Examination): Promise<Diagnostic[]> {
    const origin = this.commands.originOf(file.path);
    const database = await this.commands.databaseOf(file.path)?.catch(() => {
      throw new NotJudged(
        `${this.shown(`${origin}`)} is no valid compilation database. Generate it again.`,
        'project-error',
      );
    });
    const isUnit = database ? database.has(file.path) : UNIT.test(file.path);
    const contentsOf = this.contentsIn(database, examination);
    const alone = (): Promise<Compiled> => this.alone(file, database?.get(file.path), examination);
    const compiled =
      (await this.verdicts.of(file.path, contentsOf)) ??
      (isUnit
        ? await this.verdicts.keeping(file.path, file.path, contentsOf, alone)
        : ((await this.asIncluded(file, database, examination)) ?? (database ? undefined : await alone())));
    if (!compiled)
      throw new NotJudged(
        `${this.shown(`${origin}`)} has no command for such a file, nor for one that includes it. Generate it again, with the targets that do.`,
        'no-project',
      );
    const { diagnostics, inactive } = compiled;
    const missing = diagnostics.find(isMissingInclude);
    // All that follows may only be for want of that file.
    const sure = diagnostics.filter((one) => !missing || one.range.start.line <= missing.range.start.line);
    if (missing && !origin && !this.isSurelyMissing(file, missing))
      throw new NotJudged(NO_DATABASE, 'no-project', sure);
    this.limits.set(file.path, { inactive, isCut: missing !== undefined });
    return sure;
  }

  private async alone(file: SourceText, command: Command | undefined, examination: Examination): Promise<Compiled> {
    const { link, signal, ask } = examination;
    const { diagnostics, inactive } = CPP_SOURCE.test(file.path)
      ? await compileInFull(file, command, examination)
      : { diagnostics: await ask(), inactive: await inactiveIn(file, link, signal) };
    return { diagnostics: asTheBuildSees(diagnostics, command), inactive };
  }

  private async asIncluded(
    header: SourceText,
    database: Database | undefined,
    examination: Examination,
  ): Promise<Compiled | undefined> {
    const { includers } = this;
    const { drafts, signal } = examination;
    const units = this.unitsOf(database);
    let tries = 0;
    for await (const way of includers.waysTo(header.path, units, drafts, signal)) {
      const command = database?.get(way[0].path);
      const compiled = await this.verdicts.keeping(
        header.path,
        way[0].path,
        this.contentsIn(database, examination),
        async () => {
          const found = await compileInContext(header, { way, command, includers }, examination);
          return found && { ...found, diagnostics: asTheBuildSees(found.diagnostics, command) };
        },
      );
      if (compiled) {
        const itself = { path: header.path, includeFolders: () => (command ? includeFoldersOf(command) : []) };
        // Only a guard, and not the pragma, keeps the header out of a copy of itself.
        const mayRepeat = compiled.diagnostics.some(({ severity }) => severity === 1) && ONCE.test(header.text);
        if (mayRepeat && !(await includers.waysTo(header.path, [itself], drafts, signal).next()).done)
          throw new NotJudged('It has #pragma once, and includes itself through other headers.', 'unchecked');
        return compiled;
      }
      if (++tries === MAX_INCLUDERS) break;
    }
    return undefined;
  }

  private contentsIn(database: Database | undefined, { drafts }: Examination): ContentsOf {
    return async (path) => {
      const command = database?.get(path);
      if (!command || this.commands.hasConfig || hasOtherInputs(command)) return undefined;
      return this.includers.contentsOf({ path, includeFolders: () => includeFoldersOf(command) }, drafts);
    };
  }

  private unitsOf(database: Database | undefined): Unit[] {
    if (database) return [...database].map(([path, one]) => ({ path, includeFolders: () => includeFoldersOf(one) }));
    return [...this.sources].filter((path) => UNIT.test(path)).map((path) => ({ path, includeFolders: () => [] }));
  }

  /** Whether no flag could lead to the file: it is named as one of the project's own, and the root has none such. */
  private isSurelyMissing({ path, text }: SourceText, { range }: Diagnostic): boolean {
    const [, mark, name] = [...(text.split(LINE_BREAK)[range.start.line] ?? '').matchAll(INCLUDE)][0] ?? [];
    if (mark !== '"' || this.includers.locate(name, [dirname(path)], [])) return false;
    return ![...this.sources].some((other) => basename(other) === basename(name));
  }

  private shown(path: string): string {
    return withSlashes(relative(this.project.root, path));
  }
}
