import type { LRUCache } from 'lru-cache';
import { lastUsed } from '../base/collections.ts';
import { Shown } from '../code/shown.ts';

/** Who is asking. What one client has read, or has begun to page through, says nothing of another. */
export class Caller {
  readonly shown: Shown;

  /** A crowd is all the clients that have no session. */
  constructor(isCrowd = false) {
    this.shown = new Shown(isCrowd);
  }

  get isCrowd(): boolean {
    return this.shown.isCrowd;
  }
}

/** What a tool keeps between the pages of a reply: the last few for each caller. */
export class PageMemory<Value extends NonNullable<unknown>> {
  private readonly byCaller = new WeakMap<Caller, LRUCache<string, Value>>();

  constructor(private readonly most: number) {}

  get(caller: Caller, key: string): Value | undefined {
    return this.byCaller.get(caller)?.get(key);
  }

  set(caller: Caller, key: string, value: Value): void {
    const kept = this.byCaller.get(caller) ?? lastUsed<Value>(this.most);
    this.byCaller.set(caller, kept.set(key, value));
  }
}
