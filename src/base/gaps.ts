/** What an answer should have covered and does not. Code decides by a gap's `code`; only replies read its words. */
import { listSome } from './text.ts';

export type GapCode =
  /** A file or folder could not be read, or was taken for binary. */
  | 'unreadable'
  /** The config's `exclude` hides it. */
  | 'hidden'
  /** An index or a language server has not finished loading. */
  | 'loading'
  /** The disk changed during the call. */
  | 'changing'
  /** The log of changes does not go back that far. */
  | 'history'
  /** A stated limit of files, hits or size was reached. */
  | 'limit'
  | 'timeout'
  | 'unsupported-language'
  /** Code does not parse. */
  | 'unparsed'
  /** The language's server is not installed, or may not run in this root. */
  | 'no-server'
  | 'server-failed'
  /** The server answers from projects as they were before a change that it could not load. */
  | 'stale-project'
  /** A project did not load in full. */
  | 'project-error'
  /** No loaded project includes the file, or the build leaves the code out. */
  | 'no-project'
  /** It is not the project's own compiler that has judged. */
  | 'other-compiler'
  /** A name could not be traced to its declaration. */
  | 'unresolved'
  | 'not-found'
  /** An edit has left part of its work to the caller. */
  | 'left-undone'
  /** Nothing looked at it, for no reason that is known. */
  | 'unchecked';

/** A path as replies print it, with a line or without. */
export type GapPlace = string | { path: string; line: number };

export interface Gap {
  code: GapCode;
  places?: GapPlace[];
  /** Whole sentences. A function is given the list of places, and their number. */
  message: string | ((places: string, count: number) => string);
  remedy?: string;
}

/** As typed data has it. */
export interface RenderedGap {
  code: GapCode;
  message: string;
  paths: string[];
}

const LISTED_PATHS = 8;
const LISTED_LINES = 20;

function sentences({ message, remedy }: Gap, places: string, count: number): string {
  return [typeof message === 'string' ? message : message(places, count), remedy].filter(Boolean).join(' ');
}

export function renderGap(gap: Gap): RenderedGap {
  const { code, places = [] } = gap;
  const names = [...new Set(places.map((one) => (typeof one === 'string' ? one : `${one.path}:${one.line}`)))];
  const list = listSome(names, typeof places[0] === 'string' ? LISTED_PATHS : LISTED_LINES);
  const paths = [...new Set(places.map((one) => (typeof one === 'string' ? one : one.path)))];
  return { code, message: sentences(gap, list, names.length), paths };
}

/** The gaps of one reply. Those of one cause become one, with the places of all. */
export class Gaps implements Iterable<Gap> {
  private readonly byCause = new Map<string, Required<Pick<Gap, 'places'>> & Gap>();

  constructor(gaps: Iterable<Gap> = []) {
    for (const gap of gaps) this.add(gap);
  }

  get size(): number {
    return this.byCause.size;
  }

  /** A gap with an empty list of places is none. */
  add(gap: Gap): void {
    if (gap.places?.length === 0) return;
    const cause = `${gap.code} ${sentences(gap, '', 0)}`;
    const known = this.byCause.get(cause) ?? { ...gap, places: [] };
    for (const place of gap.places ?? []) known.places.push(place);
    this.byCause.set(cause, known);
  }

  has(...codes: GapCode[]): boolean {
    return [...this].some(({ code }) => codes.includes(code));
  }

  /** For an error that gives them as its reason. */
  get messages(): string[] {
    return [...this].map((gap) => renderGap(gap).message);
  }

  *[Symbol.iterator](): Iterator<Gap> {
    for (const gap of this.byCause.values()) yield gap.places.length > 0 ? gap : { ...gap, places: undefined };
  }
}
