/** The entry point of pooled threads. */

import { serveTasks } from './base/workers.ts';
import { measuresTask, namesTask, syntaxTask, usesTask } from './code/syntax/tasks.ts';
import { markdownTask } from './config/documents/markdown-task.ts';
import { modifyTask } from './config/documents/modifiers.ts';
import { matchesTask } from './edit/steps/matches-task.ts';
import { nameRegexTask } from './search/regex/name-task.ts';
import { scanTask } from './search/text/scan-task.ts';
import { signTask } from './search/text/signature.ts';
import { listTask, statTask } from './tree/disk-tasks.ts';
import { everythingTask } from './workspace/machine/everything-window.ts';

serveTasks([
  listTask,
  statTask,
  nameRegexTask,
  modifyTask,
  markdownTask,
  scanTask,
  signTask,
  syntaxTask,
  measuresTask,
  namesTask,
  usesTask,
  matchesTask,
  everythingTask,
]);
