import { changes } from './changes.ts';
import { analyze, diagnostics } from './code/checks.ts';
import { outline } from './code/outline.ts';
import { readFile, readSymbol } from './code/reading.ts';
import { findReferences, findSymbol } from './code/symbols.ts';
import { DOCUMENT_TOOLS } from './config-tools.ts';
import { EDIT_TOOLS } from './edit/edits.ts';
import { findConfigFiles } from './search/config-files.ts';
import { findExecutable } from './search/executables.ts';
import { searchFiles, searchInProject, searchRecentFiles } from './search/search-files.ts';
import { searchText } from './search/search-text.ts';
import { findSourceFiles } from './search/source-files.ts';
import { status } from './status.ts';
import type { Tool } from './tool.ts';

export const BUILT_IN_TOOLS: Tool[] = [
  searchFiles,
  searchInProject,
  findExecutable,
  findSourceFiles,
  searchRecentFiles,
  findConfigFiles,
  searchText,
  outline,
  findSymbol,
  readSymbol,
  findReferences,
  diagnostics,
  analyze,
  readFile,
  ...EDIT_TOOLS,
  status,
  changes,
  ...DOCUMENT_TOOLS,
];
