import { listWorkers } from '@crawlfleet/database';
import type { Load, Role } from '@crawlfleet/model';
import type { FleetDepths } from '@crawlfleet/queries';
import { hasEnded } from '@crawlfleet/runtime';
import type { Bottleneck } from './bottleneck.ts';
import type { Context } from './context.ts';
import { flowOf } from './flow.ts';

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

export async function fleetStatus(context: Context): Promise<FleetStatus> {
  const [{ depths, bottleneck }, workers] = await Promise.all([flowOf(context), listWorkers(context.database)]);
  return {
    ...depths,
    workers: workers.map((worker) => {
      const { id, role, machine, pid, version, capacity, plugins, renderCapacity, alive, load, startedAt, seenAt } =
        worker;
      const times = { startedAt: startedAt.toISOString(), seenAt: seenAt.toISOString() };
      return { id, role, machine, pid, version, capacity, plugins, renderCapacity, alive, ...load, ...times };
    }),
    bottleneck,
  };
}

export async function hasScheduler({ database }: Context): Promise<boolean> {
  return (await listWorkers(database)).some((each) => each.role === 'scheduler' && each.alive && !hasEnded(each));
}

/** Whether some live fetcher can render. */
export async function hasBrowser({ database }: Context): Promise<boolean> {
  return (await listWorkers(database)).some((each) => each.renderCapacity > 0 && each.alive && !hasEnded(each));
}
