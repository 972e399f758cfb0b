import type { LRUCache } from 'lru-cache';
import { lastUsed } from '../base/collections.ts';
import { EditClient } from '../edit/client.ts';

/** Who is asking. What one client has read, edited, or begun to page through, says nothing of another. */
export class Caller extends EditClient {}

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
