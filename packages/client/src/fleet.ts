import type { Load, Role } from '@crawlfleet/model';
import { hasEnded } from '@crawlfleet/runtime';
import { fleetDepths, listWorkers, missingPlugins, type FleetDepths } from '@crawlfleet/store';
import { findBottleneck, type Bottleneck } from './bottleneck.ts';
import type { Context } from './context.ts';

export interface WorkerStatus extends Load {
  id: string;
  role: Role;
  machine: string;
  pid: number;
  version: string;
  capacity: number;
  /** A parser's, each as NAME@DIGEST. */
  plugins: string[];
  /** How many pages a fetcher renders at once: 0 without a browser. */
  renderCapacity: number;
  alive: boolean;
  startedAt: string;
  seenAt: string;
}

export interface FleetStatus extends FleetDepths {
  workers: WorkerStatus[];
  bottleneck: Bottleneck;
}

export async function fleetStatus({ database }: Context): Promise<FleetStatus> {
  const [{ hasRunningCrawl, ...depths }, workers, [missingPlugin]] = await Promise.all([
    fleetDepths(database),
    listWorkers(database),
    missingPlugins(database, null),
  ]);
  return {
    ...depths,
    workers: workers.map((worker) => {
      const { id, role, machine, pid, version, capacity, plugins, renderCapacity, alive, load, startedAt, seenAt } =
        worker;
      const times = { startedAt: startedAt.toISOString(), seenAt: seenAt.toISOString() };
      return { id, role, machine, pid, version, capacity, plugins, renderCapacity, alive, ...load, ...times };
    }),
    bottleneck: findBottleneck({
      ...depths,
      hasRunningCrawl,
      missingPlugin,
      workers: workers.filter(({ alive }) => alive),
    }),
  };
}

export async function hasScheduler({ database }: Context): Promise<boolean> {
  return (await listWorkers(database)).some((each) => each.role === 'scheduler' && each.alive && !hasEnded(each));
}

/** Whether some live fetcher can render. */
export async function hasBrowser({ database }: Context): Promise<boolean> {
  return (await listWorkers(database)).some((each) => each.renderCapacity > 0 && each.alive && !hasEnded(each));
}
