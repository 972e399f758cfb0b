import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { lineBreaks } from '../../base/text.ts';
import { realPlace } from '../../policy/roots.ts';
import type { Config, ConfigHost, Document } from '../model.ts';
import { checkOutputPath } from './output-path.ts';
import { renderDocument } from './render.ts';

export interface Generated {
  path: string;
  outcome: 'written' | 'incomplete' | 'kept' | 'failed';
  notes: string[];
}

function outputPathOf({ outputPath }: Document, { variables }: Config, folder: string): string {
  const expanded = variables.expand(outputPath);
  checkOutputPath(expanded);
  const path = realPlace(join(folder, expanded.replaceAll('\\', '/')));
  if (!isWithin(folder, path)) throw new UserError(`A link leads it to ${path}, outside ${folder}.`);
  return path;
}

function statistics(text: string): string {
  const lines = lineBreaks(text, 0, text.length);
  return `\n---\n\n**File Statistics**\n- **Size**: ${(Buffer.byteLength(text) / 1024).toFixed(2)} KB\n- **Lines**: ${lines}\n`;
}

/** Writes each document below `workFolder`, or else `.context` in the root. One that fails leaves its old file alone. */
export async function* generate(
  config: Config,
  host: ConfigHost,
  workFolder: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<Generated> {
  const folder = realPlace(workFolder ?? join(config.root, '.context'));
  if (!workFolder && !isWithin(config.root, folder)) {
    throw new UserError(`.context leads to ${folder}, outside the root. If that is meant, name it with --work-dir.`);
  }
  const targets = new Map<Document, string>();
  for (const document of config.documents.values()) {
    try {
      targets.set(document, outputPathOf(document, config, folder));
    } catch (error) {
      yield { path: document.outputPath, outcome: 'failed', notes: [messageOf(error)] };
    }
  }
  const outputs = new Set(targets.values());
  for (const [document, path] of targets) {
    if (!document.overwrite && existsSync(path)) {
      yield { path, outcome: 'kept', notes: [] };
      continue;
    }
    try {
      const { text, omissions, hasFailures } = await renderDocument(document, { config, host, signal, outputs });
      mkdirSync(dirname(path), { recursive: true });
      await writeFileAtomic(path, document.overwrite ? text + statistics(text) : text, { fsync: false });
      yield { path, outcome: hasFailures ? 'incomplete' : 'written', notes: omissions };
    } catch (error) {
      signal.throwIfAborted();
      yield { path, outcome: 'failed', notes: [messageOf(error)] };
    }
  }
}
