/** Dates in queries. All are local times, and each denotes its whole period. Weeks begin on Monday. */
import { UserError } from '../../base/errors.ts';
import { localTime } from '../../base/text.ts';
import { parseRange, type Range, type Span } from './ranges.ts';

/** Year, month from 0, day, hour, minute, second, millisecond: the arguments of `Date`. */
type Fields = number[];

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');
const DAYS: Record<string, number> = { yesterday: -1, today: 0, tomorrow: 1 };
/** Each unit's field, and how many of that field it makes. */
const UNITS: Record<string, [field: number, count: number]> = {
  year: [0, 1],
  month: [1, 1],
  week: [2, 7],
  day: [2, 1],
  hour: [3, 1],
  minute: [4, 1],
  min: [4, 1],
  second: [5, 1],
  sec: [5, 1],
};
const FIELD_MS = [0, 0, 0, 3_600_000, 60_000, 1000];

function fieldsOf(date: Date): Fields {
  const time = [date.getHours(), date.getMinutes(), date.getSeconds(), date.getMilliseconds()];
  return [date.getFullYear(), date.getMonth(), date.getDate(), ...time];
}

function timeOf([year, month = 0, day = 1, hour = 0, minute = 0, second = 0, ms = 0]: Fields): number {
  return new Date(year, month, day, hour, minute, second, ms).getTime();
}

/** The period that begins at `fields` and lasts `length` of the last of them. */
function period(fields: Fields, length = 1): Span {
  return { from: timeOf(fields), below: timeOf(fields.with(-1, fields[fields.length - 1] + length)) };
}

/** Like `period`, but undefined for a date that does not exist, which `Date` would roll over. */
function existingPeriod(fields: Fields): Span | undefined {
  const span = period(fields);
  const actual = fieldsOf(new Date(timeOf(fields.slice(0, 3))));
  const exists = fields.every((value, at) => (at < 3 ? value === actual[at] : value < [24, 60, 60, 1000][at - 3]));
  return exists ? span : undefined;
}

function shifted(now: Date, unit: string, amount: number): number {
  const [field, count] = UNITS[unit];
  // Hours and less are lengths of time; days and more follow the calendar across a change of clocks.
  if (field >= 3) return now.getTime() + amount * FIELD_MS[field];
  const fields = fieldsOf(now);
  fields[field] += amount * count;
  if (field < 2) fields[2] = Math.min(fields[2], new Date(fields[0], fields[1] + 1, 0).getDate());
  const time = timeOf(fields);
  return Number.isNaN(time) ? amount * Number.POSITIVE_INFINITY : time;
}

function calendarPeriod(now: Date, unit: string, offset: number): Span {
  const [field, count] = UNITS[unit];
  const fields = fieldsOf(now).slice(0, field + 1);
  fields[field] += offset * count - (unit === 'week' ? (now.getDay() + 6) % 7 : 0);
  return period(fields, count);
}

function readRelative(value: string, now: Date): Span | undefined {
  if (Object.hasOwn(DAYS, value)) return calendarPeriod(now, 'day', DAYS[value]);
  const isNamed = (name: string): boolean => value === name || value === name.slice(0, 3);
  if (MONTHS.some(isNamed)) return period([now.getFullYear(), MONTHS.findIndex(isNamed)]);
  if (WEEKDAYS.some(isNamed)) return calendarPeriod(now, 'day', WEEKDAYS.findIndex(isNamed) - ((now.getDay() + 6) % 7));

  const [, word, amount, unit] = /^(last|past|prev|current|this|coming|next)(\d*)([a-z]+?)s?$/.exec(value) ?? [];
  if (!word || !Object.hasOwn(UNITS, unit)) return undefined;
  const direction = /this|current/.test(word) ? 0 : /coming|next/.test(word) ? 1 : -1;
  const rolls = amount !== '' || word === 'past' || word === 'coming' || UNITS[unit][0] >= 3;
  if (direction === 0) return amount === '' ? calendarPeriod(now, unit, 0) : undefined;
  if (!rolls) return calendarPeriod(now, unit, direction);
  const far = shifted(now, unit, direction * Number(amount || 1));
  // File times are finer than `now`, which is rounded down.
  return direction < 0 ? { from: far, below: now.getTime() + 1 } : { from: now.getTime(), below: far };
}

const ISO = /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[t ](\d\d?)(?::(\d\d)(?::(\d\d)(?:\.(\d{1,3}))?)?)?)?)?)?$/;
const COMPACT = /^(\d{4})(\d\d)(?:(\d\d)(?:t(\d\d)(\d\d)?(\d\d)?)?)?$/;

function readAbsolute(value: string): Span | undefined {
  const parts = (ISO.exec(value) ?? COMPACT.exec(value))?.slice(1).filter((part) => part !== undefined);
  if (parts)
    return existingPeriod(parts.map((part, at) => Number(at === 6 ? part.padEnd(3, '0') : part) - +(at === 1)));

  const local = /^(?:(\d\d?)[/.])?(\d\d?)[/.](\d{4})$/.exec(value);
  if (!local) return undefined;
  const [first, second, year] = local.slice(1).map(Number);
  if (local[1] === undefined) return existingPeriod([year, second - 1]);
  const [dayFirst, monthFirst] = [existingPeriod([year, second - 1, first]), existingPeriod([year, first - 1, second])];
  if (!dayFirst || !monthFirst || first === second) return dayFirst ?? monthFirst;
  const iso = ({ from }: Span): string => localTime(from).slice(0, 10);
  throw new UserError(`The date ${value} is ambiguous. Write ${iso(dayFirst)} or ${iso(monthFirst)}.`);
}

export function parseDates(text: string, now: Date): Range {
  const expected = 'a date, such as 2025-03-09, today, last3days, thisweek or 2025-01..2025-03';
  return parseRange(text, (value) => readRelative(value, now) ?? readAbsolute(value), expected);
}

/** The interval in words, so that a reply can state what was used. */
export function describeDates(range: Range): string {
  if (range.kind === 'unknown') return 'no known date';
  const isReal = (ms: number): boolean => Math.abs(ms) < 8e15;
  const ends = [
    isReal(range.from) && `from ${localTime(range.from)}`,
    isReal(range.below) && `before ${localTime(range.below)}`,
  ].filter(Boolean);
  return `${range.kind === 'outside' ? 'not ' : ''}${ends.join(' to ') || 'any time'}, local time`;
}
