import type * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import { isRecord, type KeyPath, lineAndColumn, type Parsed } from '../../base/json.ts';
import type { ConfigProblem } from '../model.ts';

export interface ConfigFile extends Parsed {
  /** A path, or a URL as the config writes it. */
  path: string;
  text: string;
}

/** A key that is written with no value counts as left out. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const isData = (key: string): boolean => /^(properties|body|query|env|headers|arguments|patterns)$/.test(key);
  const entries = Object.entries(value).filter(([, part]) => part !== null);
  return Object.fromEntries(entries.map(([key, part]) => [key, isData(key) ? part : withoutNulls(part)]));
}

/** A part of a config file. It can say what is wrong with itself, with its line and column. */
export class ConfigNode {
  constructor(
    readonly file: ConfigFile,
    private readonly problems: ConfigProblem[],
    readonly value: unknown,
    private readonly path: KeyPath = [],
    private readonly entry?: ConfigProblem['entry'],
  ) {}

  at(...keys: KeyPath): ConfigNode {
    const step = (value: unknown, key: PropertyKey): unknown =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
    return new ConfigNode(
      this.file,
      this.problems,
      keys.reduce(step, this.value) ?? undefined,
      [...this.path, ...keys],
      this.entry,
    );
  }

  /** The value as a name, however it is spaced. A list or a map is none. */
  get word(): string {
    return typeof this.value === 'object' ? '' : String(this.value ?? '').trim();
  }

  /** The whole file. */
  top(): ConfigNode {
    return new ConfigNode(this.file, this.problems, this.file.value);
  }

  /** The same place, read as if something else were written there. */
  holding(value: unknown): ConfigNode {
    return new ConfigNode(this.file, this.problems, value, this.path, this.entry);
  }

  /** The same place, whose problems are those of this tool or prompt. */
  asEntry(kind: 'tool' | 'prompt'): ConfigNode {
    return new ConfigNode(this.file, this.problems, this.value, this.path, { kind, id: this.at('id').word });
  }

  report(message: string, severity: ConfigProblem['severity'] = 'error'): void {
    const { path: file, text, offsetOf } = this.file;
    this.problems.push({
      severity,
      file,
      ...lineAndColumn(text, offsetOf(this.path)),
      message,
      ...(this.entry && { entry: this.entry }),
    });
  }

  /** Reports a failure that the user can mend, and gives undefined for it. */
  async attempt<T>(subject: string, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.report(`${subject}: ${error.message}`);
      return undefined;
    }
  }

  /** The items of a list; none if it is absent. */
  items(): ConfigNode[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.at(index));
    if (this.value !== undefined) this.report(`${String(this.path.at(-1))} must be a list`);
    return [];
  }

  /** The value, if the schema accepts it. Otherwise the first faults are reported. */
  read<Schema extends z.ZodType>(schema: Schema, subject: string): z.output<Schema> | undefined {
    const result = schema.safeParse(withoutNulls(this.value));
    for (const { path, message, code } of result.error?.issues.slice(0, 3) ?? []) {
      const place = this.at(...path);
      const key = path
        .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
        .join('')
        .replace(/^\./, '');
      const isAbsent = key !== '' && place.value === undefined && code !== 'custom';
      place.report(`${subject}: ${isAbsent ? `${key} is required` : `${key && `${key}: `}${message}`}`);
    }
    return result.data;
  }
}
