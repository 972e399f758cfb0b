/** The bases and heirs of types, within one turn of a server. */
import { escapeRegExp } from '../base/glob.ts';
import { ServerFailure } from '../languages/common/failure.ts';
import { importAt } from '../languages/common/imports.ts';
import { isType } from '../languages/common/model.ts';
import { contentPattern } from '../search/text/pattern.ts';
import type { CodeCall } from './call.ts';
import { mapParsed, sourceFiles } from './candidates.ts';
import { keyOf, kinOf } from './mentions.ts';
import { declaresMember, hitsIn } from './name-uses.ts';
import type { LoadedServer, Site } from './servers/loaded-server.ts';
import { type Part, partsOf } from './symbols.ts';

const NAMES_AT_ONCE = 100;

/** A declaration of a member, and the type that has it. */
export interface Member extends Site {
  type: Part;
  /** Undefined where an assignment in a method declares it. */
  part: Part | undefined;
}

export function keyOfPart({ file, declaration }: Part): string {
  return keyOf({ file, at: declaration.at });
}

/** The innermost type whose body has this place. */
export async function typeAround({ file, at }: Site): Promise<Part | undefined> {
  const syntax = file.language && (await file.syntax().catch(() => undefined));
  const declaration = syntax?.declarations.findLast(
    (one) => isType(one) && one.body && one.body[0] <= at && at < one.body[1],
  );
  return syntax && declaration && { file, syntax, declaration };
}

export async function declaredAt({ file, at }: Site): Promise<Part | undefined> {
  const syntax = file.language && (await file.syntax().catch(() => undefined));
  const declaration = syntax?.declarations.find((one) => one.at === at);
  return syntax && declaration && { file, syntax, declaration };
}

export async function typesAt(sites: Site[]): Promise<Part[]> {
  const parts = await Promise.all(sites.map(declaredAt));
  return parts.filter((part): part is Part => part !== undefined && isType(part.declaration));
}

export async function membersIn(file: Site['file'], name: string): Promise<Member[]> {
  if (!file.language || !file.text.includes(name)) return [];
  const places: { at: number }[] = file.language.symbols.lateBinding
    ? (await hitsIn(file, name)).filter(declaresMember)
    : (await file.syntax()).declarations.filter((one) => one.name === name);
  const members: Member[] = [];
  for (const { at } of places) {
    const type = await typeAround({ file, at });
    if (type) members.push({ file, at, type, part: await declaredAt({ file, at }) });
  }
  return members;
}

export class Lineage {
  /** The types with a base that could not be traced. */
  readonly untraced = new Set<string>();
  private readonly answers = new Map<string, Promise<Site[] | undefined>>();
  private readonly bases = new Map<string, Promise<Part[]>>();

  constructor(
    readonly code: CodeCall,
    private readonly server: LoadedServer,
  ) {}

  /** Undefined if the server cannot answer for that file. */
  definitionsAt(site: Site, method: 'definition' | 'typeDefinition' = 'definition'): Promise<Site[] | undefined> {
    const key = `${method} ${keyOf(site)}`;
    const answer =
      this.answers.get(key) ??
      this.server
        .sites(method, site, this.code.signal)
        .catch((error) => (error instanceof ServerFailure ? undefined : Promise.reject(error)));
    this.answers.set(key, answer);
    return answer;
  }

  /** The type itself, and all that it derives from. */
  async ancestorsOf(type: Part): Promise<Part[]> {
    const found = new Map([[keyOfPart(type), type]]);
    for (const [key, one] of found) {
      const bases = this.bases.get(key) ?? this.basesOf(one);
      this.bases.set(key, bases);
      for (const base of await bases) if (!found.has(keyOfPart(base))) found.set(keyOfPart(base), base);
    }
    return [...found.values()];
  }

  async derives(type: Part, base: Part): Promise<boolean> {
    return (await this.ancestorsOf(type)).some((one) => keyOfPart(one) === keyOfPart(base));
  }

  /** The declarations of a name in a type and its ancestors. */
  async membersOf(type: Part, name: string): Promise<Member[]> {
    const members: Member[] = [];
    for (const one of await this.ancestorsOf(type))
      members.push(...(await membersIn(one.file, name)).filter((member) => keyOfPart(member.type) === keyOfPart(one)));
    return members;
  }

  /** All that may derive from these types. It goes by names, so that the server need not look at each. */
  async possibleHeirsOf(types: Part[]): Promise<Part[]> {
    const { code } = this;
    const heirs = new Map<string, Part>();
    const names = new Set(types.map(({ declaration }) => declaration.name));
    for (let done = 0; done < names.size; ) {
      const batch = [...names].slice(done, done + NAMES_AT_ONCE);
      done += batch.length;
      const word = `\\b(?:${batch.map(escapeRegExp).join('|')})\\b`;
      // A call or a selection is no base.
      const pattern = contentPattern(`${word}(?![(.])`, { regex: true, case: 'sensitive' });
      const paths = await sourceFiles(await code.search(), kinOf(code, types[0].file.path).own, pattern);
      const found = await mapParsed(code, paths, (file, syntax) => {
        const aliases = [...file.text.matchAll(new RegExp(`${word} as (\\w+)`, 'g'))].map(([, alias]) => alias);
        const meant = new Set([...batch, ...aliases]);
        return partsOf(file, syntax).filter(({ declaration }) => declaration.bases.some(({ name }) => meant.has(name)));
      });
      for (const heir of found) {
        heirs.set(keyOfPart(heir), heir);
        names.add(heir.declaration.name);
      }
    }
    return [...heirs.values()];
  }

  private async basesOf(type: Part): Promise<Part[]> {
    const bases: Part[] = [];
    for (const { at } of type.declaration.bases) {
      const sites = (await this.definitionsAt({ file: type.file, at })) ?? [];
      const types = await typesAt(sites);
      bases.push(...types);
      // A variable may hold a class.
      const held =
        types.length === 0 && sites.length > 0
          ? await this.definitionsAt({ file: type.file, at }, 'typeDefinition')
          : [];
      bases.push(...(await typesAt(held ?? [])));
      // An import that leads nowhere is its own definition.
      const isImport = (site: Site): boolean =>
        site.file.path === type.file.path && importAt(type.syntax, site.at) !== undefined;
      if (sites.every(isImport)) this.untraced.add(keyOfPart(type));
    }
    return bases;
  }
}
