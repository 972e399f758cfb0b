/** The sources that one load has read, or has missed, where no event tells of a change. They are checked before each answer. */

import { messageOf } from '../../base/errors.ts';
import type { Inputs, Plan } from '../../languages/common/server.ts';
import { statOne } from '../../tree/disk.ts';
import type { Change } from '../../watch/change-log.ts';
import { TrackedFiles } from './tracked-files.ts';

export class UnwatchedInputs {
  private readonly sources = new TrackedFiles();
  private readonly absent = new TrackedFiles();
  private learning: Promise<void> = Promise.resolve();
  private isFirst = true;

  /** `knownAt` is a time before which the server had read nothing. */
  constructor(
    private readonly plan: Plan,
    private readonly projects: TrackedFiles,
    private knownAt: number,
  ) {}

  addSources(paths: string[]): Promise<void> {
    return this.sources.add(paths);
  }

  /** Takes in what the server has come to rest on. A file that was written since it may have been read counts as changed. */
  learn(): Promise<void> {
    const { plan } = this;
    this.learning = this.learning.then(async () => {
      const readAt = this.knownAt;
      this.knownAt = Date.now();
      const asked = [this.isFirst ? plan.laterInputs?.() : undefined, plan.newInputs?.()];
      this.isFirst = false;
      for (const outcome of await Promise.allSettled(asked)) {
        if (outcome.status === 'rejected') plan.problems?.add(messageOf(outcome.reason));
        else if (outcome.value) await this.add(outcome.value, readAt);
      }
    });
    return this.learning;
  }

  async changes(): Promise<Change[]> {
    const changes: Change[] = [];
    for (const path of await this.sources.changed(true)) {
      const kind = (await statOne(path)) === 'missing' ? 'deleted' : 'modified';
      changes.push({ path, kind, root: '', isFolder: false, ignored: false });
    }
    return changes;
  }

  /** What the server has missed, and is there now. */
  appeared(): Promise<string[]> {
    return this.absent.changed(true);
  }

  private async add({ projects, sources, absent = [] }: Inputs, readAt: number): Promise<void> {
    await this.projects.add(projects, readAt);
    await this.sources.add(sources, readAt);
    await this.absent.add(absent, readAt);
  }
}
