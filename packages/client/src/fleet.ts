import type { Load, Role } from '@crawlfleet/model';
import { hasEnded } from '@crawlfleet/runtime';
import { fleetDepths, listWorkers, type FleetDepths } from '@crawlfleet/store';
import { findBottleneck, type Bottleneck } from './bottleneck.ts';
import type { Context } from './context.ts';

export interface WorkerStatus extends Load {
  id: string;
  role: Role;
  machine: string;
  pid: number;
  version: string;
  capacity: number;
  alive: boolean;
  startedAt: string;
  seenAt: string;
}

export interface FleetStatus extends FleetDepths {
  workers: WorkerStatus[];
  bottleneck: Bottleneck;
}

export async function fleetStatus({ database }: Context): Promise<FleetStatus> {
  const [{ hasRunningCrawl, ...depths }, workers] = await Promise.all([fleetDepths(database), listWorkers(database)]);
  return {
    ...depths,
    workers: workers.map(({ id, role, machine, pid, version, capacity, alive, load, startedAt, seenAt }) => {
      const times = { startedAt: startedAt.toISOString(), seenAt: seenAt.toISOString() };
      return { id, role, machine, pid, version, capacity, alive, ...load, ...times };
    }),
    bottleneck: findBottleneck({ ...depths, hasRunningCrawl, workers: workers.filter(({ alive }) => alive) }),
  };
}

export async function hasScheduler({ database }: Context): Promise<boolean> {
  return (await listWorkers(database)).some((each) => each.role === 'scheduler' && each.alive && !hasEnded(each));
}
