#!/usr/bin/env node
/**
 * The command's entry point. Compiling the program is much of a start, so V8's code for it is kept in the user's cache.
 * Node can do that itself only from version 22 on.
 */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { CacheFile } from './policy/cache.ts';

const MAX_CACHE_BYTES = 32 * 2 ** 20;
/** By then a server has run what it needs to start. */
const SAVE_AFTER_MS = 2000;

/**
 * With much memory in the machine, V8 lets its heap grow to four times what is live, so a busy server swings by 100 MB.
 * Saved code, Node's own too, is good only for the flags that it was made with, so this comes after the start.
 */
function holdHeapDown(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=50');
}

async function start(path: string): Promise<void> {
  const source = readFileSync(path);
  // V8 saves only the functions that have run, so each command has its own.
  const command = process.argv.slice(2).find((word) => /^[a-z]+$/.test(word));
  const { version, arch, execArgv, env } = process;
  const identity = [crc32(source), source.length, version, arch, execArgv, env.NODE_OPTIONS, command].join(' ');
  const cache = new CacheFile('code', identity, MAX_CACHE_BYTES);
  const cachedData = await cache.read();
  const script = new Script(`(function (module, require, __filename, __dirname) {${source}\n})`, {
    filename: path,
    cachedData,
  });

  let saving = cachedData && !script.cachedDataRejected ? Promise.resolve() : undefined;
  const save = (): Promise<void> => {
    saving ??= cache.write([script.createCachedData()]);
    return saving;
  };
  setTimeout(() => save().then(holdHeapDown), SAVE_AFTER_MS).unref();

  const program = { exports: {} as typeof import('./cli/main.ts') };
  script.runInThisContext()(program, createRequire(path), path, dirname(path));
  await program.exports.main(save);
}

void start(join(__dirname, 'program.js'));
