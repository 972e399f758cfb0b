/** The entry point of the thread that keeps the index of the whole machine. */
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { serveMachine } from './tools/machine-thread.ts';
import { Toolbox } from './tools/toolbox.ts';
import { Workspace } from './workspace/workspace.ts';

// Its roots are never crawled: they only decide how paths are printed, and what the config hides.
serveMachine(
  new Toolbox(new Workspace({ ...workerData, keepsMachine: true, logsProblems: false })),
  parentPort as MessagePort,
);
