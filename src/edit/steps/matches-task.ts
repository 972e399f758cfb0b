import type { Task } from '../../base/workers.ts';
import type { Splice } from '../draft.ts';

export interface MatchesJob {
  text: string;
  regex: RegExp;
  replacement: string;
  /** Whether `$1`, `$<name>`, `$&` and `$$` stand for something. `$<>` stands for nothing, and parts what would else be read together. */
  isTemplate: boolean;
}

function filled(template: string, match: RegExpExecArray): string {
  return template.replace(/\$(?:(\d\d?)|<(\w*)>|([&$]))/g, (written, number, name, sign) => {
    if (name === '') return '';
    if (sign) return sign === '$' ? '$' : match[0];
    if (name) return match.groups && name in match.groups ? (match.groups[name] ?? '') : written;
    return Number(number) < match.length ? (match[Number(number)] ?? '') : written;
  });
}

/** No line follows the last line end, so `^` and `$` do not match there. What asks for the end of the text does. */
function matchesOf(text: string, regex: RegExp): RegExpExecArray[] {
  const matches = [...text.matchAll(regex)];
  if (matches.at(-1)?.index !== text.length || !text.endsWith('\n')) return matches;
  const atEnd = new RegExp(regex, `${regex.flags}y`);
  atEnd.lastIndex = text.length;
  return atEnd.test(`${text}\n`) ? matches.slice(0, -1) : matches;
}

/** CRLF reads as LF, unless the pattern asks for the CR. New lines end as the one that they are put in does. */
export const matchesTask: Task<MatchesJob, Splice[]> = {
  name: 'matches',
  run({ text, regex, replacement, isTemplate }) {
    const isRaw = regex.source.includes('\\r') || !text.includes('\r\n');
    const returns = isRaw ? [] : [...text.matchAll(/\r\n/g)].map(({ index }, at) => index - at);
    let passed = 0;
    const original = (offset: number): number => {
      while (returns[passed] < offset) passed++;
      return offset + passed;
    };
    return matchesOf(isRaw ? text : text.replaceAll('\r\n', '\n'), regex).map((match) => {
      const [start, end] = [original(match.index), original(match.index + match[0].length)];
      const added = isTemplate ? filled(replacement, match) : replacement;
      if (!added.includes('\n') || regex.source.includes('\\r')) return { start, end, text: added };
      const lineBreak = [text.indexOf('\n', start), text.lastIndexOf('\n')].find((at) => at >= 0) ?? 0;
      return { start, end, text: added.replace(/\r?\n/g, text[lineBreak - 1] === '\r' ? '\r\n' : '\n') };
    });
  },
};
