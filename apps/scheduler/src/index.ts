export { dropExpiredBytes } from './maintenance.ts';
export { planner } from './planner.ts';
export { startScheduler, type SchedulerOptions } from './scheduler.ts';
export { orphanCutoff, sweepOrphans } from './sweep.ts';
export { MANY_LEASES, RESCAN_MS, resumingScans } from './resume-scans.ts';
