import { dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { decode } from '../../base/encoding.ts';
import { doubtAbout, rivalsOf } from '../../base/encoding-doubt.ts';
import { UserError } from '../../base/errors.ts';
import { isRecord, lineAndColumn, type Parsed, ParseFailure, parseJson } from '../../base/json.ts';
import { pathBelow, withSlashes } from '../../base/paths.ts';
import { realOrSame } from '../../policy/roots.ts';
import { readSmallFile, statOne } from '../../tree/disk.ts';
import { type Reach, resolveNamed } from '../access.ts';
import { nameHints, selectByPath } from '../globs.ts';
import type { ConfigInputs } from '../inputs.ts';
import type { ConfigHost, ConfigProblem } from '../model.ts';
import { type ConfigFile, ConfigNode } from './config-node.ts';
import { mayHideMore } from './exclude-slips.ts';
import { parseYaml } from './parse-yaml.ts';

const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_FILES = 5000;
const LIST_SECTIONS = ['import', 'tools', 'prompts', 'documents'];

/** Reads the files of one load, and records each as an input before it does. */
export class Reader {
  /** The last version of each file that could be parsed. */
  readonly goodFiles = new Map<string, ConfigFile>();
  readonly problems: ConfigProblem[] = [];
  /** The files that cannot be used as they are now, and whether that may have cost a rule of `exclude`. */
  readonly breakages = new Map<string, { problem: ConfigProblem; wasRead: boolean; mayHideMore: boolean }>();
  /** Whether a file has only lost its end, as one does that is being written. */
  sawCutFile = false;
  /** For each file in which text beyond ASCII may have been misread. */
  readonly encodingDoubts = new Map<string, string>();
  private filesRead = 0;

  constructor(
    readonly reach: Reach,
    readonly inputs: ConfigInputs,
    private readonly host: ConfigHost,
    private readonly earlierFiles: ReadonlyMap<string, ConfigFile>,
    /** Reloading is off, so a file that has been read is not read again. */
    private readonly isFrozen: boolean,
  ) {}

  /** A file's text, or undefined if there is none. */
  async text(path: string): Promise<string | undefined> {
    if (++this.filesRead > MAX_FILES) throw new UserError(`A config can read at most ${MAX_FILES} files.`);
    await this.inputs.files.add(path);
    const real = await resolveNamed(path, this.reach);
    if (real === undefined) return undefined;
    const bytes = await readSmallFile(real, MAX_FILE_BYTES);
    if (!bytes) throw new UserError(`${path} is not a readable file of at most ${MAX_FILE_BYTES / 2 ** 20} MB.`);
    const decoded = decode(bytes);
    if (rivalsOf(bytes, decoded).length > 0)
      this.encodingDoubts.set(path, doubtAbout('The file', bytes, decoded) as string);
    return decoded.text.replaceAll('\r\n', '\n');
  }

  /** A config file; or, if it is broken now, its last good version. Undefined if there is none. */
  async config(path: string): Promise<ConfigNode | 'broken' | undefined> {
    try {
      const text = await this.text(path);
      if (text === undefined) {
        if ((await statOne(path)) === 'missing') return undefined;
        throw new UserError(`${path} is a link that leads nowhere.`);
      }
      if (/\.php$/i.test(path))
        return this.broken(path, text, new ParseFailure('PHP configs are not supported; write it as YAML or JSON', 0));
      return this.parse(path, text, /\.json$/i.test(path) ? parseJson : parseYaml);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return this.broken(path, undefined, new ParseFailure(error.message, 0));
    }
  }

  parse(path: string, text: string, parser: (text: string) => Parsed): ConfigNode | 'broken' {
    const earlier = this.earlierFiles.get(path);
    if (earlier && (earlier.text === text || this.isFrozen)) return this.keep(earlier);
    this.sawCutFile ||= Boolean(earlier?.text.startsWith(text));
    try {
      const parsed = parser(text);
      if (!isRecord(parsed.value ?? {}))
        throw new ParseFailure('Expected keys such as tools, prompts and documents', 0);
      const isNoList = (key: string): boolean => !Array.isArray(Reflect.get(parsed.value ?? {}, key) ?? []);
      // At first such a section costs only itself; later it would cost the items that it had.
      const section = earlier && LIST_SECTIONS.find(isNoList);
      if (section) throw new ParseFailure(`${section} must be a list`, parsed.offsetOf([section]));
      return this.keep({ path, text, ...parsed });
    } catch (error) {
      if (error instanceof RangeError) return this.broken(path, text, new ParseFailure('It nests too deeply', 0));
      if (!(error instanceof ParseFailure)) throw error;
      return this.broken(path, text, error);
    }
  }

  /** The files that a glob matches, in order. Ignored folders are searched only where the glob names them. */
  async glob(pattern: string, from: string): Promise<string[]> {
    const { base, glob } = picomatch.scan(pattern);
    const folder = resolve(from, base);
    const matches = picomatch(glob);
    return this.inputs.addListing(
      async () => {
        const real = await resolveNamed(folder, this.reach);
        if (real === undefined) return [];
        const { files } = await this.host.listFiles({
          folder: real,
          names: nameHints([glob]),
          entersIgnored: () => false,
        });
        const found = selectByPath(files, `The glob ${pattern}`, (path) => matches(path));
        return found.map(({ path }) => join(folder, path)).sort();
      },
      folder,
      (path) => [folder, realOrSame(folder)].some((base) => matches(withSlashes(pathBelow(base, path) ?? '') || '.')),
    );
  }

  private keep(file: ConfigFile): ConfigNode {
    this.goodFiles.set(file.path, file);
    return new ConfigNode(file, this.problems, file.value);
  }

  /** `text` is undefined for a file that could not be read. */
  private broken(path: string, text: string | undefined, { message, offset }: ParseFailure): ConfigNode | 'broken' {
    const earlier = this.earlierFiles.get(path);
    const outcome = earlier ? 'Its last good version stays in use.' : 'Nothing in it is used.';
    const problem: ConfigProblem = {
      severity: 'error',
      file: path,
      ...lineAndColumn(text ?? '', offset),
      message: `${message.replace(/\.$/, '')}. ${outcome}`,
    };
    this.problems.push(problem);
    const wasRead = text !== undefined;
    this.breakages.set(path, { problem, wasRead, mayHideMore: !wasRead || mayHideMore(text, earlier?.text ?? '') });
    return earlier ? this.keep(earlier) : 'broken';
  }
}

export function folderOf(place: ConfigNode): string {
  return dirname(place.file.path);
}
