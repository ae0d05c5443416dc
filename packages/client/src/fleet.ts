import { listWorkers } from '@crawlfleet/database';
import type { Load, Role } from '@crawlfleet/model';
import type { FleetDepths } from '@crawlfleet/queries';
import { hasEnded, isThisProcess } from '@crawlfleet/runtime';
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

async function liveWorkers({ database }: Context): ReturnType<typeof listWorkers> {
  return (await listWorkers(database)).filter((each) => each.alive && !hasEnded(each));
}

export async function hasScheduler(context: Context): Promise<boolean> {
  return (await liveWorkers(context)).some(({ role }) => role === 'scheduler');
}

/** Whether a scheduler runs in another process. */
export async function hasOtherScheduler(context: Context): Promise<boolean> {
  return (await liveWorkers(context)).some((each) => each.role === 'scheduler' && !isThisProcess(each));
}

/** Whether some live fetcher can render. */
export async function hasBrowser(context: Context): Promise<boolean> {
  return (await liveWorkers(context)).some(({ renderCapacity }) => renderCapacity > 0);
}
