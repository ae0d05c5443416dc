export { dropExpiredBytes } from './maintenance.ts';
export { planner } from './planner.ts';
export { startScheduler, type SchedulerOptions } from './scheduler.ts';
export { sweepOrphans } from './sweep.ts';
