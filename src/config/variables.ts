import { homedir, hostname, type as osType, tmpdir, userInfo } from 'node:os';
import { messageOf, UserError } from '../base/errors.ts';
import { localTime } from '../base/text.ts';

const PLACEHOLDER = /\$\{([\w-]+?)(?::-([^{}]*))?\}|\{\{ *([\w-]+?)(?::-([^{}]*))? *\}\}/g;
const MAX_VALUE_LENGTH = 2 ** 20;
const MAX_NESTING = 32;

export interface Placeholder {
  name: string;
  fallback: string | undefined;
  /** As written. */
  source: string;
}

/** A template's text and placeholders, in order. */
export function templateParts(template: string): (string | Placeholder)[] {
  const parts: (string | Placeholder)[] = [];
  let done = 0;
  for (const match of template.matchAll(PLACEHOLDER)) {
    if (match.index > done) parts.push(template.slice(done, match.index));
    parts.push({ name: match[1] ?? match[3], fallback: match[2] ?? match[4], source: match[0] });
    done = match.index + match[0].length;
  }
  return done < template.length ? [...parts, template.slice(done)] : parts;
}

/** Fills a template in one pass, so that no value is ever read as a placeholder. Unknown names stay as written. */
export function fill(template: string, lookUp: (name: string, hasFallback: boolean) => string | undefined): string {
  const filled = templateParts(template).map((part) =>
    typeof part === 'string' ? part : (lookUp(part.name, part.fallback !== undefined) ?? part.fallback ?? part.source),
  );
  if (filled.reduce((length, part) => length + part.length, -template.length) > 16 * MAX_VALUE_LENGTH) {
    throw new UserError('The variables expand to more than 16 MB.');
  }
  return filled.join('');
}

export interface VariableSources {
  declared: ReadonlyMap<string, string>;
  /** The process's variables over those of the env files. Undefined where the config must not see them. */
  environment: Readonly<Record<string, string | undefined>> | undefined;
  paths: Record<'ROOT_PATH' | 'CONFIG_PATH' | 'ENV_PATH', string>;
}

const ALWAYS: Record<string, () => string> = {
  DATETIME: () => localTime(Date.now()),
  DATE: () => localTime(Date.now()).slice(0, 10),
  TIME: () => localTime(Date.now()).slice(11),
  TIMESTAMP: () => String(Math.floor(Date.now() / 1000)),
  OS: osType,
};
const PERSONAL: Record<string, () => string> = {
  USER: () => userInfo().username,
  HOME_DIR: homedir,
  TEMP_DIR: tmpdir,
  HOSTNAME: hostname,
  PWD: () => process.cwd(),
  BINARY_PATH: () => process.argv[1],
};

function own<T>(record: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** The config's own variables, then the environment, then the predefined ones. */
export class Variables {
  constructor(readonly sources: VariableSources) {}

  /** A variable of the config, which may be made of others. In its own value, its name means the environment's. */
  declared(name: string, within: string[] = [], known = new Map<string, string>()): string | undefined {
    const template = this.sources.declared.get(name);
    if (template === undefined || within.includes(name)) return undefined;
    if (within.length > MAX_NESTING) throw new UserError(`Variables nest more than ${MAX_NESTING} deep at ${name}.`);
    const value =
      known.get(name) ??
      fill(template, (inner) => this.declared(inner, [...within, name], known) ?? this.outside(inner));
    if (value.length > MAX_VALUE_LENGTH) throw new UserError(`The variable ${name} expands to more than 1 MB.`);
    known.set(name, value);
    return value;
  }

  /** A variable that the config does not define itself. */
  outside(name: string): string | undefined {
    const { environment, paths } = this.sources;
    const predefined = own(ALWAYS, name) ?? (environment && own(PERSONAL, name));
    return own(environment, name) ?? own<string>(paths, name) ?? predefined?.();
  }

  get(name: string): string | undefined {
    return this.declared(name) ?? this.outside(name);
  }

  expand(template: string): string {
    return fill(template, (name) => this.get(name));
  }

  /** For telling whether a text has changed: the clock is left out, and a failure is its own value. */
  expandSettled(template: string): string {
    if (!template.includes('{')) return template;
    const clock = Object.keys(ALWAYS).map((name): [string, string] => [name, '']);
    const stopped = new Variables({ ...this.sources, declared: new Map([...clock, ...this.sources.declared]) });
    try {
      return stopped.expand(template);
    } catch (error) {
      return messageOf(error);
    }
  }

  expandAll(templates: Record<string, string>): Record<string, string> {
    return Object.fromEntries(Object.entries(templates).map(([key, template]) => [key, this.expand(template)]));
  }

  withoutEnvironment(): Variables {
    return new Variables({ ...this.sources, environment: undefined });
  }

  /** One of the `MCP_…` switches, which an env file may set too. */
  setting(name: string): string | undefined {
    return (this.sources.environment ?? process.env)[name]?.trim() || undefined;
  }
}

type Setting = (name: string) => string | undefined;

/** Names the switch if it is off. It guards something, so any value that is not plainly true turns it off. */
export function switchOffBy(name: string, setting: Setting): string | undefined {
  const value = setting(name);
  if (value === undefined || /^(true|1|yes|y|on)$/i.test(value)) return undefined;
  return isFalse(value) ? name : `${name}, whose value is neither true nor false`;
}

/** One of CTX's groups of tools, which `MCP_PROJECT_COMMON` turns off unless its own switch is set. */
export function groupOffBy(name: string, setting: Setting): string | undefined {
  if (setting(name) !== undefined) return switchOffBy(name, setting);
  return isFalse(setting('MCP_PROJECT_COMMON') ?? 'false') ? undefined : 'MCP_PROJECT_COMMON';
}

export function isFalse(text: string | undefined): boolean {
  return text !== undefined && /^(|false|0|no|n|off|null|undefined)$/i.test(text.trim());
}
