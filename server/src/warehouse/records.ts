import { oneOf } from '../sql/compose';
import { type Delivery, readDeliveries } from './deliveries';
import type { Session } from './session';
import type { LoadState } from './state';

/** What the warehouse remembers of a load. It has no state before its first run. */
export interface Records {
  state?: LoadState;
  deliveries: Delivery[];
}

/** Two statements, however many the loads are. */
export async function readRecords(session: Session, loads: string[]): Promise<Map<string, Records>> {
  const states = await session.rows<{ load: string; state: string }>(
    `select load, arg_max(state, _run) as state from _loadspec.states where ${oneOf('load', loads)} group by load`,
  );
  const stateOf = new Map(states.map(({ load, state }) => [load, JSON.parse(state) as LoadState]));
  const deliveries = await readDeliveries(session, loads);
  return new Map(loads.map((load) => [load, { state: stateOf.get(load), deliveries: deliveries.get(load) ?? [] }]));
}
