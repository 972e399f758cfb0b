import { basename, dirname } from 'node:path';
import type { Writable } from 'node:stream';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export interface LogOptions {
  level?: LogLevel;
  file?: string;
  maxFileKilobytes?: number;
  keptFiles?: number;
}

let threshold = LOG_LEVELS.indexOf('warn');
let file: Writable | undefined;

function write(level: LogLevel, message: string): void {
  const rank = LOG_LEVELS.indexOf(level);
  if (rank < threshold) return;
  file?.write(`${new Date().toISOString()} ${process.pid} ${level} ${message}\n`);
  if (!file || rank >= LOG_LEVELS.indexOf('warn')) process.stderr.write(`freshet ${level}: ${message}\n`);
}

/** The process's log. It never writes to stdout, which carries the protocol. */
export const log = {
  debug: (message: string): void => write('debug', message),
  info: (message: string): void => write('info', message),
  warn: (message: string): void => write('warn', message),
  error: (message: string): void => write('error', message),
};

export async function openLog(options: LogOptions): Promise<void> {
  threshold = LOG_LEVELS.indexOf(options.level ?? (options.file ? 'info' : 'warn'));
  if (!options.file) return;
  const { createStream } = await import('rotating-file-stream');
  file = createStream(basename(options.file), {
    path: dirname(options.file),
    size: `${options.maxFileKilobytes ?? 10_240}K`,
    rotate: options.keptFiles ?? 7,
    mode: 0o600,
  }).on('error', (error) => {
    file = undefined;
    log.warn(`Cannot write the log file ${options.file}: ${error.message}`);
  });
}

export async function closeLog(): Promise<void> {
  const closing = file;
  file = undefined;
  if (closing) await new Promise((resolve) => closing.end(resolve));
}
