import type { Publication } from './runs';

export interface UndoOptions {
  dryRun?: boolean;
  /** The run that the caller means. If the latest change is another, nothing is taken back. */
  expected?: number;
  waitSeconds?: number;
}

export interface UndoneLoad {
  name: string;
  /** The rows that the run wrote, and the rows that it had taken away or replaced. */
  removed: number;
  restored: number;
  /** Totals afterwards. */
  rows: number;
  pending: number;
  /** Whether it was the load's first run, so that its table goes. */
  isDropped: boolean;
}

export interface UndoReport {
  run: number;
  startedAt: string;
  loads: UndoneLoad[];
  published?: Publication[];
}
