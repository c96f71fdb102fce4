// The model of `keep history`: each key's changes on a line of time (section 3 of the contract).
import { compare, computed, groups, show, type Row, type Stamp } from './rows';
import type { State, Work } from './state';

const timeOf = ({ now }: Work, [date, fileDate]: Stamp) => date || fileDate || now;

/** Under `mirror` the source wins, so what was said last counts. */
const rank = ({ load, state }: Work, stamp: Stamp): Stamp => (load.snapshots ? ['', '', state.changes.length] : stamp);

/** What is current comes last. If its own time will not do for that, it takes its file's date or the run's start. */
export function addCurrent(work: Work, id: number, row: Row | null, stamp: Stamp) {
  const last = timeline(work.state, id).at(-1) ?? { time: '', row: null };
  const [own, fileDate] = [timeOf(work, stamp), stamp[1]];
  const fits = own > last.time || (own === last.time && (work.load.strategy === 'upsert' || !last.row));
  const time = fits ? own : row && fileDate > last.time ? fileDate : work.now;
  work.state.changes = work.state.changes.filter((change) => change.id !== id || change.time < time);
  work.state.changes.push({ id, row, time, stamp: rank(work, stamp) });
}

/** The current version comes again. That is no change, but a late version may yet land before it. */
export function addRepeat(work: Work, id: number, row: Row | null, stamp: Stamp) {
  const time = timeOf(work, stamp);
  if (time >= (timeline(work.state, id).at(-1)?.time ?? '')) work.state.changes.push({ id, row, time, stamp });
  else if (!work.load.hasDate || !row) addLate(work, id, row, stamp);
}

/** A version that lost is put in its place, if it has one before the latest word on its key. */
export function addLate(work: Work, id: number, row: Row | null, stamp: Stamp) {
  const { load, state } = work;
  const time = timeOf(work, stamp);
  if (load.hasDate && !stamp[0] && state.table.find((stored) => stored.row.id === id)?.row.d !== null) return;
  const own = state.changes.filter((change) => change.id === id);
  // A newer file has spoken for its date, even if that version had to start at another time.
  if (
    stamp[0] &&
    own.some((change) => change.stamp[0] === stamp[0] && change.stamp[1] > stamp[1] && change.time !== time)
  )
    return;
  if (own.some((change) => change.time > time)) state.changes.push({ id, row, time, stamp: rank(work, stamp) });
}

/** A changed computed column is filled in for the current versions. The past stays as it was. */
export function recomputeCurrent({ load, state }: Work) {
  const current = state.changes.filter(({ id, row, time }) => row && time >= timeline(state, id).at(-1)?.time);
  for (const change of current) change.row = computed(load, change.row);
}

/** A key's changes in order. Of several at one time the newest counts, and a repeat is no change. */
function timeline(state: State, id: number) {
  const ordered = state.changes
    .filter((change) => change.id === id)
    .sort((a, b) => a.time.localeCompare(b.time) || compare(a.stamp, b.stamp));
  const text = (change) => (change?.row ? show(change.row) : '');
  return ordered
    .filter(({ time }, at) => time !== ordered[at + 1]?.time)
    .filter((change, at, all) => text(change) !== text(all[at - 1]));
}

/** The rows of the history table, as `row from to`. */
export function intervals(state: State) {
  return groups(state.changes, ({ id }) => id).flatMap(([{ id }]) =>
    timeline(state, id).flatMap(({ row, time }, at, all) =>
      row ? `${show(row)} ${time} ${all[at + 1]?.time ?? 'on'}` : [],
    ),
  );
}
