/** The uses of a symbol under other names. No search for its own name can vouch for these. */
import { basename, dirname } from 'node:path';
import { withoutExtension } from '../base/paths.ts';
import { ServerFailure } from '../languages/common/failure.ts';
import { holds, type Import, type ImportedName } from '../languages/common/imports.ts';
import type { CodeCall } from './call.ts';
import { offsetsOfWord } from './candidates.ts';
import { Lineage } from './lineage.ts';
import { gapPlacesOf, keyOf, kinOf, mentionsOf } from './mentions.ts';
import { type References, referencesOn, reportDoubts, type SearchedName } from './references.ts';
import type { LoadedServer, Site } from './servers/loaded-server.ts';
import type { SourceFile } from './source-file.ts';

type Named = Site & { name: string };

const MAX_ALIASES = 50;

/** The name that a binding gives, which only an export shows to other files. */
function givenBy(file: SourceFile, { kind, span }: Import, binding: ImportedName): SearchedName | undefined {
  const at = offsetsOfWord(file, binding.local).find((offset) => holds(binding.span, offset));
  const isPrivate = kind === 'import' && !file.language?.modules?.linking?.isOpen;
  const scope: typeof span | undefined = isPrivate ? [0, file.text.length] : undefined;
  return at === undefined ? undefined : { name: binding.local, sites: [{ file, at }], scope };
}

class AliasSearch {
  readonly found = new Map<string, Site>();
  private readonly queue: Named[] = [];
  private readonly followed = new Set<string>();
  private readonly lineage: Lineage;

  constructor(
    private readonly code: CodeCall,
    private readonly server: LoadedServer,
  ) {
    this.lineage = new Lineage(code, server);
  }

  async run(start: Named[]): Promise<Site[]> {
    this.queue.push(...start);
    for (const site of this.queue) {
      const { mayGetAlias, isDefaultExport } = site.file.language?.symbols ?? {};
      if (isDefaultExport?.(site.file, site.at)) await this.followDefault(site.file);
      else if (mayGetAlias?.(site.file, site.at, site.name)) await this.followBindings(site);
    }
    return [...this.found.values()];
  }

  private async followBindings({ file, at, name }: Named): Promise<void> {
    const { imports } = await file.syntax();
    for (const statement of [...imports, ...((await file.names())?.exports ?? [])].filter(({ span }) =>
      holds(span, at),
    ))
      for (const binding of statement.names.filter((one) => one.name === name && one.local !== name))
        if (binding.local === 'default') await this.followDefault(file);
        else await this.follow(givenBy(file, statement, binding));
  }

  private async follow(alias: SearchedName | undefined): Promise<void> {
    if (!alias || !this.isNew(keyOf(alias.sites[0]))) return;
    const { name } = alias;
    const references = await referencesOn(this.code, this.server, alias);
    reportDoubts(this.code, alias, references);
    for (const site of references.sites) {
      this.found.set(keyOf(site), site);
      if (site.file.text.startsWith(name, site.at)) this.queue.push({ ...site, name });
    }
  }

  private isNew(key: string): boolean {
    if (this.followed.has(key)) return false;
    if (this.followed.add(key).size <= MAX_ALIASES) return true;
    this.code.gaps.add({ code: 'limit', message: `Only ${MAX_ALIASES} of its other names were followed.` });
    return false;
  }

  /** Each importer picks its own name, so they are found by that of the file. */
  private async followDefault(home: SourceFile): Promise<void> {
    if (!this.isNew(home.path)) return;
    const { code } = this;
    const stem = basename(withoutExtension(home.path));
    const word = stem === 'index' ? basename(dirname(home.path)) : stem;
    const { own, neighbours } = kinOf(code, home.path);
    const isInPath = ({ file, at }: Site): boolean => file.text[at - 1] === '/';
    const doubtful = (await mentionsOf(code, word, neighbours)).filter(isInPath);
    for (const { file, at } of (await mentionsOf(code, word, own)).filter(isInPath)) {
      const statement = (await file.syntax()).imports.find(({ moduleSpan }) => holds(moduleSpan, at));
      if (!statement || statement.kind === 'patch') continue;
      const targets = (await this.lineage.definitionsAt({ file, at })) ?? [];
      const isUnresolved = targets.length === 0 && basename(withoutExtension(statement.module)) === word;
      if (isUnresolved) doubtful.push({ file, at });
      if (!targets.some((target) => target.file.path === home.path)) continue;
      if (!(await this.followImporter(home, file, statement))) doubtful.push({ file, at });
    }
    code.gaps.add({
      code: 'unresolved',
      places: gapPlacesOf(code, doubtful),
      message: (places) => `It is a default export, and may be used by way of these imports: ${places}.`,
    });
  }

  /** Returns whether it is known what the file does with the default export. */
  private async followImporter(home: SourceFile, file: SourceFile, statement: Import): Promise<boolean> {
    const { kind, form, names } = statement;
    const isDefault = (one: ImportedName): boolean =>
      one.name === 'default' || (one.kind === 'namespace' && Boolean(form));
    for (const binding of names.filter(isDefault)) {
      const alias = givenBy(file, statement, binding);
      if (binding.local === 'default') await this.followDefault(file);
      // What the server has listed, it has followed.
      else if (kind === 'reexport' || (alias && !this.isListed(alias.sites[0]))) await this.follow(alias);
    }
    if (kind !== 'load' && !names.some((one) => one.kind === 'namespace' && !form)) return true;
    const selected = offsetsOfWord(file, 'default').filter((at) => file.text[at - 1] === '.');
    let isUsed = false;
    for (const at of selected) {
      if (!(await this.lineage.definitionsAt({ file, at }))?.some((one) => one.file.path === home.path)) continue;
      this.found.set(keyOf({ file, at }), { file, at });
      isUsed = true;
    }
    return isUsed || kind !== 'load';
  }

  private isListed(site: Site): boolean {
    return this.queue.some(({ file, at }) => at === site.at && file.path === site.file.path);
  }
}

/** What cannot be traced goes among the call's gaps. */
export async function usesUnderOtherNames(
  code: CodeCall,
  { name, sites: [first] }: SearchedName,
  { sites, failure }: References,
): Promise<Site[]> {
  const leadsOn = ({ file, at }: Site): boolean => {
    const { mayGetAlias, isDefaultExport } = file.language?.symbols ?? {};
    return Boolean(isDefaultExport?.(file, at) || mayGetAlias?.(file, at, name));
  };
  if (failure || !sites.some(leadsOn)) return [];
  const start = sites.map((site) => ({ ...site, name }));
  try {
    return await code.servers.ask(code, first.file.path, (server) => new AliasSearch(code, server).run(start));
  } catch (error) {
    if (!(error instanceof ServerFailure)) throw error;
    code.gaps.add({ code: error.code, message: `Its uses under other names are not all known. ${error.message}` });
    return [];
  }
}
