// What users have dropped of Loadspec's own tables.
import { Failure } from '../failure';
import { code, listed } from '../words';
import { lacking, ownTable } from './format';
import type { Session } from './session';
import type { LoadState } from './state';

/** The purposes, as for `ownTable`, of those records of a load that are gone. */
export async function lostRecords(session: Session, load: string, state: LoadState): Promise<string[]> {
  const { has, rebuild, journals } = state;
  const optional = (['held', 'sightings', 'known'] as const).filter((purpose) => has[purpose]);
  const purposes = ['trapped', ...optional, ...(has.removed && !rebuild ? ['removed'] : []), ...journals];
  return lacking(session, purposes, (purpose) => `warehouse.${ownTable(load, purpose)}`);
}

export function recordsFailure(load: string, lost: string[]): Failure {
  const names = listed(lost.map((purpose) => code(`_loadspec.${load}:${purpose}`)));
  const cost = lost.includes('trapped') ? 'decisions and earlier runs' : 'earlier runs';
  return new Failure(
    `Loadspec's own records of \`${load}\` have been dropped: ${names}. Restore the warehouse from a backup, or load the table again with \`--full\`, which forgets its ${cost}.`,
  );
}
