// What a part returns, and how it reads as Markdown.

/** Cells by column heading. Every row of a table has the same headings. */
export type Row = Record<string, string>;

export interface Target {
  goal: string;
  result: string;
  met: boolean;
}

export interface Section {
  title: string;
  /** Sentences on what was measured, on which tree and against which peers. */
  about: string[];
  rows: Row[];
  targets: Target[];
  /** Any of these fails the run. */
  wrongAnswers?: string[];
  /** The measurements behind the rows. Saved, not printed. */
  raw?: unknown;
}

const NOT_APPLICABLE = '-';

function formatter(format: (value: number) => string): (value: number | undefined) => string {
  return (value) => (value === undefined ? NOT_APPLICABLE : format(value));
}

export const formatCount = formatter((count) => count.toLocaleString('en-US'));
export const formatMs = formatter((ms) => ms.toFixed(ms < 10 ? 2 : ms < 100 ? 1 : 0));
export const formatRatio = formatter((ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`);
export const formatMiB = formatter((bytes) => (bytes / 2 ** 20).toFixed(1));

export function renderTable(rows: Row[]): string {
  const columns = Object.keys(rows[0] ?? {}).map((heading) => {
    const cells = rows.map((row) => (row[heading] ?? '').replaceAll('|', '\\|'));
    const width = Math.max(3, heading.length, ...cells.map((cell) => cell.length));
    const numeric = cells.every((cell) => /^[-\d,.]+x?$/.test(cell));
    const rule = numeric ? ':'.padStart(width, '-') : '-'.repeat(width);
    return [heading, rule, ...cells].map((cell) => (numeric ? cell.padStart(width) : cell.padEnd(width)));
  });
  const line = (index: number) => `| ${columns.map((column) => column[index]).join(' | ')} |`;
  return Array.from({ length: rows.length + 2 }, (_, index) => line(index)).join('\n');
}

export function renderSection({ title, about, rows, targets, wrongAnswers = [] }: Section): string {
  return [
    `## ${title}`,
    about.join('\n'),
    renderTable(rows),
    renderTable(targets.map(({ goal, result, met }) => ({ Target: goal, Result: result, Met: met ? 'yes' : 'NO' }))),
    ...wrongAnswers.map((message) => `**Wrong answer.** ${message}`),
  ]
    .filter((part) => !/^[|\s]*$/.test(part))
    .join('\n\n');
}
