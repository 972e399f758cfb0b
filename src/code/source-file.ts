import { countUpTo } from '../base/collections.ts';
import { type Decoded, decode, decodeAs, encodeAs, markOf } from '../base/encoding.ts';
import { doubtAbout, garbles, rivalsOf } from '../base/encoding-doubt.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { versionOf } from '../base/hash.ts';
import { runTask, type Task, TaskTimeout } from '../base/workers.ts';
import type { FileSyntax, Span } from '../languages/common/model.ts';
import type { FileNames } from '../languages/common/names.ts';
import type { Language } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { unshared } from './kept-bytes.ts';
import type { Measures } from './syntax/measure.ts';
import { measuresTask, namesTask, type SyntaxJob, syntaxTask } from './syntax/tasks.ts';

const MAX_SYNTAX_LENGTH = 4 * 2 ** 20;
/** A shorter file is parsed whole as quickly as in parts. */
const WHOLE_LENGTH = 8192;
export const PARSE_LIMIT_MS = 20_000;

/** As language servers count: both from 0, and characters in UTF-16 units. */
export interface Position {
  line: number;
  character: number;
}

/** One version of one file. It never changes, so what is computed from it is kept with it. */
export class SourceFile implements Decoded {
  readonly bytes: Buffer;
  /** Without the byte order mark, and with the line ends that the file has. */
  readonly text: string;
  readonly encoding: string;
  readonly confidence: number | undefined;
  readonly language: Language | undefined;
  private starts: number[] | undefined;
  private parsed: Promise<FileSyntax> | undefined;
  private named: Promise<FileNames | undefined> | undefined;
  private measured: Promise<Measures[]> | undefined;

  constructor(
    readonly path: string,
    bytes: Buffer,
  ) {
    this.bytes = unshared(bytes);
    ({ text: this.text, encoding: this.encoding, confidence: this.confidence } = decode(bytes));
    this.language = languageOf(path, this.text);
  }

  get version(): string {
    return versionOf(this.bytes);
  }

  get lineCount(): number {
    return this.lineStarts.length - Number(this.text === '' || this.text.endsWith('\n'));
  }

  private get lineStarts(): number[] {
    if (this.starts) return this.starts;
    this.starts = [0];
    for (let at = this.text.indexOf('\n'); at >= 0; at = this.text.indexOf('\n', at + 1)) this.starts.push(at + 1);
    return this.starts;
  }

  /** From 1. */
  lineOf(offset: number): number {
    return countUpTo(this.lineStarts, offset);
  }

  /** Past the last line, the end of the text. */
  startOf(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }

  lineText(line: number): string {
    return this.text.slice(this.startOf(line), this.startOf(line + 1)).replace(/\r?\n$/, '');
  }

  positionOf(offset: number): Position {
    const line = this.lineOf(offset);
    return { line: line - 1, character: offset - this.startOf(line) };
  }

  /** What a reply should say if the encoding is a guess. `name` is what the reply calls the file. */
  doubt(name = this.path): string | undefined {
    return doubtAbout(name, this.bytes, this);
  }

  /**
   * The same file with another text, in the same encoding. Bytes that the two texts share stay as they are, and a
   * change that would do harm if the encoding were guessed wrongly is refused.
   */
  withText(text: string): SourceFile {
    const { path, encoding } = this;
    if (!this.encoded(this.text).equals(this.bytes))
      throw this.refusal(`${path} is not valid ${encoding}, so an edit would change other bytes too.`);
    if (!text.isWellFormed()) throw new UserError('The new text has half of a surrogate pair.');
    if (text === this.text) return this;
    const after = new SourceFile(path, this.encoded(text));
    if (this.confidence === undefined) return after;

    const foreign = [...new Set(text)].find((one) => decodeAs(encoding, encodeAs(encoding, one)) !== one);
    if (foreign) throw this.refusal(`That encoding cannot hold "${foreign}". Write it as an escape.`);
    const remedy = 'Change only ASCII text, or save the file as valid UTF-8 first.';
    if (rivalsOf(this.bytes, this).some((rival) => garbles(rival, this.bytes, after.bytes)))
      throw this.refusal(`If the guess is wrong, this edit would garble it. ${remedy}`);
    if (after.text !== text)
      throw this.refusal(`After this edit it would be read as ${after.encoding}. Save the file as valid UTF-8 first.`);
    return after;
  }

  private encoded(text: string): Buffer {
    return encodeAs(this.encoding, markOf(this.bytes) ? `\ufeff${text}` : text);
  }

  private refusal(reason: string): UserError {
    return new UserError(`${this.doubt() ?? ''} ${reason}`.trimStart());
  }

  syntax(): Promise<FileSyntax> {
    this.parsed ??= this.onWorker(syntaxTask);
    return this.parsed;
  }

  /**
   * Enough to list the declarations at these offsets: only their `at` is sure to be an offset in this file.
   * Where the language has a mark that nothing is nested across, only the stretches between those are parsed.
   */
  async syntaxAround(offsets: number[]): Promise<FileSyntax> {
    const { text, language } = this;
    const mark = language?.symbols.topLevelEnd;
    if (this.parsed || !mark || text.length < WHOLE_LENGTH) return this.syntax();
    const stretches: Span[] = [];
    const afterLine = (at: number): number => this.startOf(this.lineOf(at + 1) + 1);
    for (const offset of offsets) {
      const [before, after] = [
        text.lastIndexOf(mark, this.startOf(this.lineOf(offset)) - 2),
        text.indexOf(mark, this.startOf(this.lineOf(offset)) - 1),
      ];
      if (offset >= (stretches.at(-1)?.[1] ?? 0))
        stretches.push([before < 0 ? 0 : afterLine(before), after < 0 ? text.length : afterLine(after)]);
    }
    const joined = new SourceFile(
      `${this.path}.${language.extensions[0]}`,
      Buffer.from(stretches.map((span) => text.slice(...span)).join('')),
    );
    const shifted = (at: number): number => {
      let left = at;
      for (const [start, end] of stretches) {
        if (left < end - start) return start + left;
        left -= end - start;
      }
      return text.length;
    };
    const syntax = await joined.syntax();
    return { ...syntax, declarations: syntax.declarations.map((one) => ({ ...one, at: shifted(one.at) })) };
  }

  /** Undefined in a language that has no rules for them. */
  names(): Promise<FileNames | undefined> {
    this.named ??= this.onWorker(namesTask);
    return this.named;
  }

  /** Ask for these first, and the syntax comes from the same parse. */
  measures(): Promise<Measures[]> {
    this.measured ??= this.onWorker(measuresTask).then(({ syntax, measures }) => {
      this.parsed ??= Promise.resolve(syntax);
      return measures;
    });
    return this.measured;
  }

  private async onWorker<Output>(task: Task<SyntaxJob, Output>): Promise<Output> {
    const { language, text } = this;
    if (!language)
      throw new UserError(
        `The language of ${this.path} is not supported: Freshet has no syntax for it. read_file and replace_text work on any text.`,
      );
    if (text.length > MAX_SYNTAX_LENGTH)
      throw new UserError(`${this.path} is over ${MAX_SYNTAX_LENGTH / 2 ** 20} MB, the limit for syntax.`);
    try {
      return await runTask(task, { language: language.id, text }, { timeoutMs: PARSE_LIMIT_MS });
    } catch (error) {
      throw new UserError(
        `${this.path} could not be parsed: ${error instanceof TaskTimeout ? 'it took too long' : messageOf(error)}.`,
      );
    }
  }
}
