/** Finds the sources that have no extension, and name their language in a shebang. */
import type { Bitset } from '../base/bitset.ts';
import { Gaps } from '../base/gaps.ts';
import { LANGUAGES, languageOf } from '../languages/registry.ts';
import { ANY_LINE } from '../search/text/lines.ts';
import { contentPattern } from '../search/text/pattern.ts';
import { scanText } from '../search/text/scan.ts';
import type { Search } from '../search/view.ts';
import type { EntryTable } from '../tree/table.ts';

const DOT = 0x2e;
const SHEBANG = contentPattern('^#! ?/', { regex: true });
const known = new WeakMap<EntryTable, { generation: number; count: number; ids: number[] }>();

/** Rows are only appended, so each name is looked at once. */
function withoutExtension(table: EntryTable): Bitset {
  const { generation, count, nameBytes, nameStarts } = table;
  const before = known.get(table);
  const { ids, count: from } = before?.generation === generation ? before : { ids: [] as number[], count: 0 };
  for (let id = from; id < count; id++) {
    let at = nameStarts[id + 1] - 1;
    while (at > nameStarts[id] && nameBytes[at] !== DOT) at--;
    if (at === nameStarts[id] && !table.isFolder.has(id)) ids.push(id);
  }
  known.set(table, { generation, count, ids });
  const rows = table.isFile.emptied();
  for (const id of ids) rows.add(id);
  return rows;
}

/** The scripts in the languages of these extensions. The text index rules most files out before any is opened. */
export async function scriptsWith(search: Search, extensions: string[], pattern = SHEBANG): Promise<string[]> {
  const wanted = LANGUAGES.filter((one) => one.interpreters && extensions.includes(one.extensions[0]));
  const paths: string[] = [];
  // What cannot be read as text is a program or data, far more often than a script.
  const quiet = { ...search, gaps: new Gaps(), notes: [] };
  for (const view of wanted.length > 0 ? search.views : []) {
    const rows = withoutExtension(view.table).and(view.members);
    if (rows.isEmpty()) continue;
    const take = (id: number, path: string): void => {
      const language = languageOf(path, view.inMemory?.get(id)?.text);
      if (language && wanted.includes(language)) paths.push(path);
    };
    await scanText(view, rows, quiet, { pattern, options: () => ANY_LINE, take });
  }
  return paths;
}
