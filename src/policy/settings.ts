import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import * as z from 'zod';
import { decodeText } from '../base/encoding.ts';
import { isMissing, messageOf, UserError } from '../base/errors.ts';
import { lineAndColumn, ParseFailure, parseJson } from '../base/json.ts';
import { LOG_LEVELS } from '../base/log.ts';
import { userFolders } from './user-folders.ts';

const SETTINGS_VERSION = 1;

const positive = z.int().min(1);

export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(SETTINGS_VERSION, 'this release reads version 1; the file may come from a newer one').optional(),
  logging: z
    .strictObject({
      level: z
        .preprocess((level) => (typeof level === 'string' ? level.trim().toLowerCase() : level), z.enum(LOG_LEVELS))
        .optional()
        .describe('Default: warn, or info when a file is named'),
      file: z.string().optional().describe('A relative path starts at the folder of the settings'),
      maxFileKilobytes: positive.optional().describe('The size at which the file rotates. Default: 10240'),
      keptFiles: positive.optional().describe('Rotated files to keep. Default: 7'),
    })
    .prefault({}),
  limits: z
    .strictObject({
      entries: positive.default(10_000_000).describe('Files and folders in one index'),
      cacheMegabytes: z.int().min(0).default(2048).describe('All saved indexes together; 0 saves none'),
    })
    .prefault({}),
  languageServers: z
    .record(
      z.string(),
      z.strictObject({
        command: z.array(z.string()).min(1).describe('For a built-in server, its own arguments are added'),
        extensions: z.array(z.string()).optional().describe("Default: those of the language that is this entry's key"),
        projectFiles: z.array(z.string()).optional().describe('Names, with *, of the files whose change restarts it'),
        initializationOptions: z.unknown().optional(),
        settings: z.record(z.string(), z.unknown()).optional().describe('By section'),
      }),
    )
    .default({})
    .describe('By language. An entry for a built-in server replaces its command'),
  trustedRoots: z
    .array(z.string().refine(isAbsolute, 'expected an absolute path'))
    .default([])
    .describe('Folders whose own tools and build logic may run'),
});

export type Settings = z.output<typeof settingsSchema>;

export function settingsPath(): string {
  return join(userFolders().settings, 'settings.json');
}

function readSettingsText(): string {
  try {
    return decodeText(readFileSync(settingsPath()));
  } catch (error) {
    if (isMissing(error)) return '';
    throw new UserError(`Cannot read ${settingsPath()}: ${messageOf(error)}`);
  }
}

function settingsValue(text: string): unknown {
  try {
    return parseJson(text).value ?? {};
  } catch (error) {
    if (!(error instanceof ParseFailure)) throw error;
    const { line, column } = lineAndColumn(text, error.offset);
    throw new UserError(`${settingsPath()}:${line}:${column}: ${error.message}`);
  }
}

export function loadSettings(text = readSettingsText()): Settings {
  const result = settingsSchema.safeParse(settingsValue(text));
  if (result.success) return result.data;
  const issues = result.error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ` : '') + message);
  throw new UserError(`${settingsPath()}: ${issues.join('; ')}`);
}

/** Changes the trusted roots, and keeps everything else in the file as the user wrote it. */
export async function updateTrustedRoots(change: (roots: string[]) => string[]): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  let text = readSettingsText();
  const values = { version: SETTINGS_VERSION, trustedRoots: change(loadSettings(text).trustedRoots) };
  for (const [key, value] of Object.entries(values)) {
    text = applyEdits(text, modify(text, [key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  }
  mkdirSync(dirname(settingsPath()), { recursive: true, mode: 0o700 });
  await writeFileAtomic(settingsPath(), text.endsWith('\n') ? text : `${text}\n`);
}
