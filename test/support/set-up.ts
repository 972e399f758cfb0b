import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, afterEach, beforeEach, expect, vi } from 'vitest';

// Neither the user's git config nor their Freshet settings may reach a test.
const home = realpathSync(mkdtempSync(join(tmpdir(), 'freshet-home-')));
process.env.REAL_HOME ??= homedir();
Object.assign(process.env, { HOME: home, XDG_CONFIG_HOME: join(home, '.config'), GIT_CONFIG_NOSYSTEM: '1' });
afterAll(() => rmSync(home, { recursive: true, force: true }));

beforeEach(async () => {
  process.env.FRESHET_HOME = mkdtempSync(join(home, 'freshet-'));
  // Imported late, so that a test's mocks apply to it.
  const { watchCount } = await import('../../src/watch/events.ts');
  await vi.waitFor(() => expect(watchCount(), 'watches left by the test before').toBe(0));
});
afterEach(() => {
  vi.unstubAllEnvs();
});

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });
