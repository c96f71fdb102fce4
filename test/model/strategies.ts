// The model of what each strategy does with a batch of rows (sections 3 and 6 of the contract).
import { addCurrent, addLate, addRepeat } from './history';
import type { Load } from './load';
import {
  ageOf,
  closeOutdated,
  conflict,
  conflicts,
  fileItems,
  hasKey,
  isChosen,
  isValid,
  momentOf,
  recheck,
  settleConflicts,
} from './review';
import { compare, contentOf, groups, show, without, type Version } from './rows';
import { Failure, type Stored, type Work } from './state';

/** A batch is all the new rows of a run, or one snapshot, or a decision's row. */
export interface Batch {
  versions: Version[];
  /** Set where the batch is the whole truth. */
  snapshot?: { fileDate: string };
  /** The earlier deliveries of the files that have come again. */
  resent?: number[];
}

const onlyAdds = ({ strategy }: Load) => strategy === 'append' || strategy === 'once';
const byKey = (versions: Version[]) => groups(versions, ({ row }) => row.id);
const find = (table: Stored[], { row }: Stored) => table.find((stored) => stored.row.id === row.id);
const text = ({ row }: Stored) => show(row);

/** Each strategy gives the table afterwards, in which the rows that stand are the batch's own objects. */
function upsert(work: Work, versions: Version[]): Stored[] {
  const { load, state } = work;
  let { table } = state;
  for (const own of byKey(versions.filter(isValid))) {
    const winner = own.reduce((a, b) => (compare(ageOf(load, b.stamp), ageOf(load, a.stamp)) > 0 ? b : a));
    const stored = find([...table, ...state.marks], winner);
    const isMark = winner.fate === 'mark';
    const isRepeat = stored && (state.marks.includes(stored) ? isMark : !isMark && text(stored) === text(winner));
    const order = stored ? compare(ageOf(load, winner.stamp), ageOf(load, stored.stamp)) : 1;
    if (order === 0 && !isRepeat && !isChosen(work, winner)) conflict(winner);
    if (!isValid(winner) || (order < 0 && !isRepeat)) continue;
    winner.standsSince = order < 0 ? stored.stamp : undefined;
    [table, state.marks] = [table, state.marks].map((list) => list.filter((other) => other !== stored));
    (isMark ? state.marks : table).push(winner);
  }
  return table;
}

function append(work: Work, versions: Version[]): Stored[] {
  const { load, state } = work;
  if (!load.hasKey) return [...state.table, ...versions.filter(isValid)];
  let { table } = state;
  for (const own of byKey(versions.filter(isValid))) {
    const stored = find(table, own[0]);
    const standing = own.findLast((version) => isChosen(work, version)) ?? stored ?? own[0];
    const others = own.filter((other) => text(other) !== text(standing));
    // Where no row agrees with the stored one, the first collapses with its copies in any file.
    conflicts(others, (other) => (others.length === own.length && text(other) === text(own[0]) ? '' : other.delivery));
    const winner = own.find(isValid);
    if (winner) table = [...table.filter((other) => other !== stored), winner];
  }
  return table;
}

/** Puts rows in, each in the place of its key's stored row. */
function put({ load }: Work, table: Stored[], versions: Version[]): Stored[] {
  const valid = versions.filter(isValid);
  if (!load.hasKey) return [...table, ...valid];
  const ordered = load.keep === 'last' ? valid.toReversed() : valid;
  const winners = byKey(ordered).map((own) => own.reduce((a, b) => (b.stamp[0] > a.stamp[0] ? b : a)));
  return [...table.filter((stored) => !find(winners, stored)), ...winners];
}

/** Under `mirror` a row from review replaces any stored one, except its rival that has just been approved. */
function putReviewed(work: Work, versions: Version[]): Stored[] {
  const { approved } = work;
  const isRival = (version) =>
    approved && momentOf(work, version) === momentOf(work, approved) && text(version) !== text(approved);
  for (const rival of versions.filter(isValid).filter(isRival)) {
    if (work.load.keep) rival.fate = 'superseded';
    else conflict(rival);
  }
  return put(work, work.state.table, versions);
}

const holdsGroup = ({ fate, row }: Version) => fate !== 'skipped' && row.d !== undefined;

function replaceGroups(work: Work, versions: Version[]): Stored[] {
  let { table } = work.state;
  for (const file of groups(versions, ({ delivery }) => delivery)) {
    const held = file.filter(holdsGroup).map(({ row }) => row.d);
    table = put(
      work,
      table.filter(({ row }) => !held.includes(row.d)),
      file,
    );
  }
  return table;
}

function takeSnapshot(work: Work, versions: Version[]): Stored[] {
  const { load, state } = work;
  if (load.strategy !== 'mirror') return put(work, [], versions);
  const present = state.table.filter((stored) =>
    find(
      versions.filter(({ fate }) => fate !== 'skipped'),
      stored,
    ),
  );
  const isBlocked = versions.some((version) => version.fate === 'trapped' && !hasKey(version));
  state.deletesWait = isBlocked && !work.isForced && present.length < state.table.length;
  return put(work, state.deletesWait ? state.table : present, versions);
}

function tableAfter(work: Work, { versions, snapshot }: Batch) {
  if (snapshot) return takeSnapshot(work, versions);
  if (work.load.strategy === 'upsert') return upsert(work, versions);
  if (onlyAdds(work.load)) return append(work, versions);
  if (work.load.strategy === 'mirror') return putReviewed(work, versions);
  if (versions.some(({ isRechecked }) => !isRechecked)) return replaceGroups(work, versions);
  if (work.load.hasKey) return upsert(work, versions);
  return put(work, work.state.table, versions);
}

/** Counts each row that was read, and gives the rows that changed the table and those that left it. */
function count({ load, state, counts }: Work, versions: Version[], table: Stored[]) {
  // With no key, a row is known by its line: as spelled in a snapshot, and by its values in a group.
  const identity = ({ row, line }: Stored) => (load.hasKey ? `${row.id}` : load.snapshots ? line : contentOf(line));
  const displaced = state.table.filter((stored) => !table.includes(stored));
  const written = versions.filter((version) => table.includes(version));
  const changed = without<Stored>(written, displaced, (stored) => `${identity(stored)} ${text(stored)}`);
  const [added, left] = [without<Stored>(written, displaced, identity), without<Stored>(displaced, written, identity)];
  counts.deleted += left.length;
  counts.warned += written.filter(({ row }) => row.v === 2).length;
  for (const version of versions.filter(({ isRechecked }) => !isRechecked)) {
    counts.read++;
    if (!isValid(version)) counts[version.fate]++;
    else if (state.marks.includes(version)) counts.delete_marks++;
    else if (!written.includes(version)) counts.superseded++;
    else if (!changed.includes(version)) counts.unchanged++;
    else counts[added.includes(version) ? 'inserted' : 'updated']++;
  }
  return { changed, left };
}

function keepHistory(work: Work, { versions, snapshot }: Batch, changed: Stored[], left: Stored[]) {
  const { load, state } = work;
  const valid = versions.filter(isValid);
  const rowOf = ({ fate, row }: Version) => (fate === 'mark' ? null : row);
  const winners = valid.filter((version) => state.table.includes(version) || state.marks.includes(version));
  for (const winner of winners) {
    const isChange = changed.includes(winner) || (winner.fate === 'mark' && !winner.standsSince);
    if (isChange) addCurrent(work, winner.row.id, rowOf(winner), winner.stamp);
    else if (load.strategy === 'upsert') addRepeat(work, winner.row.id, rowOf(winner), winner.stamp);
  }
  if (snapshot) for (const { row } of left) addCurrent(work, row.id, null, ['', snapshot.fileDate, 0]);
  for (const [version, ...copies] of groups(valid, (version) => momentOf(work, version)))
    if (![version, ...copies].some((copy) => winners.includes(copy)))
      addLate(work, version.row.id, rowOf(version), version.stamp);
}

/** Closes the pending rows that left the snapshot, or whose group, or else whose file, came again. */
function closeReplaced(work: Work, { versions, snapshot, resent = [] }: Batch) {
  for (const { line, row, delivery } of recheck(work)) {
    // A row from review joins its group, even one that it was corrected into, and replaces nothing.
    const replaces = (other) =>
      !other.isRechecked && holdsGroup(other) && other.row.d === row.d && other.delivery > delivery;
    const isReplaced = row.d === undefined ? resent.includes(delivery) : versions.some(replaces);
    const isGone = snapshot
      ? !versions.some((other) => other.line === line)
      : work.load.strategy === 'replace by d' && isReplaced;
    if (isGone) work.state.items[line].status = 'superseded';
  }
}

export function apply(work: Work, batch: Batch) {
  const { load, state } = work;
  const { versions } = batch;
  if (versions.some(({ fate }) => fate === 'fatal')) throw new Failure('a fail rule fired');
  if (load.hasKey) settleConflicts(work, versions);
  const [before, table] = [[...state.table, ...state.marks], tableAfter(work, batch)];
  const { changed, left } = count(work, versions, table);
  state.table = table;
  if (load.hasHistory) keepHistory(work, batch, changed, left);

  const written = versions.filter((version) => table.includes(version) || state.marks.includes(version));
  for (const version of written) version.stamp = version.standsSince ?? version.stamp;
  work.newlyTrapped += fileItems(work, versions, written);
  closeReplaced(work, batch);
  if (!load.hasKey) return;
  const valid = onlyAdds(load) ? changed : versions.filter(isValid);
  closeOutdated(work, load.strategy === 'upsert' ? [...valid, ...before] : valid);
}
