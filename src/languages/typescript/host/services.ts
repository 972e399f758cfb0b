/** All projects of a root, and the way from a file to those that hold it. */

import { getHeapStatistics } from 'node:v8';
import { spellingsOf } from '../projects/links.ts';
import { Disk } from './disk.ts';
import { Places } from './places.ts';
import type { HostSetup, InProjects } from './protocol.ts';
import { ConfiguredService, LooseService, OutsiderService, type Service } from './service.ts';

/** Past this share of the heap's limit, projects are unloaded. */
const FULL_HEAP = 0.6;

/** A file in a program. */
export interface Held {
  service: Service;
  name: string;
}

export class Services {
  readonly disk: Disk;
  readonly places: Places;
  readonly loose: LooseService;
  private readonly configured: Map<string, ConfiguredService>;
  private readonly outsiders = new Map<string, OutsiderService>();

  constructor(readonly setup: HostSetup) {
    this.disk = new Disk(setup.builtPackages);
    this.places = new Places(this.disk, setup.links);
    this.loose = new LooseService(this.disk, setup.looseLibrary, new Set(setup.looseFiles));
    this.configured = new Map(setup.projects.map((one) => [one.config, new ConfiguredService(this.disk, one)]));
  }

  get active(): Service[] {
    return [...this.configured.values()].filter(({ setup }) => setup.isActive);
  }

  of(configs: string[]): ConfiguredService[] {
    return configs.flatMap((config) => this.configured.get(config) ?? []);
  }

  /** A file of no project, under the options of this config. */
  outsider(path: string, config: string): Held | undefined {
    const [near] = this.of([config]);
    const service = this.outsiders.get(config) ?? new OutsiderService(this.disk, near, this.setup.looseFiles);
    this.outsiders.set(config, service);
    service.take(path);
    return this.heldBy(service, path)[0];
  }

  /** The file in this project, under each of its names there. */
  heldBy(service: Service, path: string): Held[] {
    if (!service.isLoaded) this.makeRoom();
    return spellingsOf(this.setup.links, path).flatMap((spelling) => {
      const name = service.nameOf(spelling);
      return name ? { service, name } : [];
    });
  }

  /** In the first of these projects that has it, or else among the files of none. */
  homeOf(path: string, { projects, near }: InProjects): Held | undefined {
    for (const service of this.of(projects)) {
      const [held] = this.heldBy(service, path);
      if (held) return held;
    }
    if (near) return this.outsider(path, near);
    this.loose.take(path);
    return this.heldBy(this.loose, path)[0];
  }

  /** Unloads the half of the projects that has been out of use longest, if memory is short. */
  makeRoom(): void {
    const { used_heap_size, heap_size_limit } = getHeapStatistics();
    if (used_heap_size < heap_size_limit * FULL_HEAP) return;
    const loaded = [...this.configured.values(), ...this.outsiders.values()]
      .filter(({ isLoaded }) => isLoaded)
      .sort((a, b) => a.usedAt - b.usedAt);
    for (const service of loaded.slice(0, Math.ceil(loaded.length / 2))) service.unload();
  }
}
