// The model of trapped rows, and of what decisions do to rows that come later (section 7 of the contract).
import type { Load } from './load';
import {
  cellsOf,
  compare,
  contentOf as valuesOf,
  convert,
  groups,
  judge,
  show,
  WAIVABLE,
  type Cells,
  type Origin,
  type Stamp,
  type Version,
} from './rows';
import type { Item, State, Stored, Work } from './state';

export const pendingLines = ({ items }: State) => Object.keys(items).filter((line) => items[line].status === 'pending');
export const settlesConflicts = ({ keep, strategy }: Load) => keep !== undefined && strategy !== 'append';
export const hasKey = ({ row }: Version) => typeof row.id === 'number';
export const isValid = ({ fate }: Version) => fate === 'valid' || fate === 'mark';
export const isWaivable = (rule: string, correction: Cells) => rule in WAIVABLE && !(WAIVABLE[rule] in correction);

/** A broken rule with the value, as it came, that broke it. */
export function offence(line: string, rule: string) {
  const column = WAIVABLE[rule] ?? (rule === 'missing_key' ? 'id' : rule.replace(/^(invalid|missing)_/, ''));
  const cells = cellsOf(line);
  return `${rule} ${convert(cells)[column] ?? cells?.[column] ?? line}`;
}

/** Judges a line in the light of the decisions so far. */
export function versionOf({ load, state }: Work, line: string, { fileDate, delivery }: Origin): Version {
  const item = state.items[line];
  const correction = item?.status === 'rejected' ? {} : (item?.correction ?? {});
  const asItCame = judge(load, cellsOf(line));
  const judged = asItCame.fate === 'skipped' ? asItCame : judge(load, cellsOf(line, correction));
  const date = (load.hasDate && judged.row.d) || '';
  const version: Version = { ...judged, line, fileDate, delivery, stamp: [date, fileDate, delivery] };
  if (version.fate === 'skipped' || version.fate === 'fatal') return version;
  if (item?.status === 'rejected') return { ...version, fate: 'rejected' };
  if (version.fate !== 'trapped') return version;

  const isApproved = item?.status === 'approved';
  const offences = version.rules.map((rule) => offence(line, rule));
  const decided = (verdict) =>
    state.precedents.filter((precedent) => precedent.verdict === verdict && precedent.id === version.row.id);
  const waived = decided('approve').flatMap((precedent) => precedent.offences);
  const isWaived = (rule) => isWaivable(rule, correction) && (isApproved || waived.includes(offence(line, rule)));
  const rules = version.rules.filter((rule) => !isWaived(rule));
  const isRefused =
    !isApproved && decided('reject').some((precedent) => precedent.offences.every((one) => offences.includes(one)));
  return { ...version, rules, fate: isRefused ? 'rejected' : rules.length === 0 ? 'valid' : 'trapped' };
}

/** The pending rows, judged again. That releases no row that was in conflict. */
export function recheck(work: Work, lines = pendingLines(work.state)): Version[] {
  const versions = lines.flatMap((line) => {
    const item = work.state.items[line];
    const version = { ...versionOf(work, line, item), isRechecked: true };
    const isInConflict =
      item.status === 'pending' && item.rules.includes('duplicate_key') && !settlesConflicts(work.load);
    if (isInConflict && version.fate !== 'skipped' && version.fate !== 'rejected')
      Object.assign(version, { fate: 'trapped', rules: [...version.rules, 'duplicate_key'] });
    return Array.from({ length: work.load.hasKey ? 1 : item.occurrences }, () => ({ ...version }));
  });
  return versions.sort((a, b) => a.delivery - b.delivery || work.state.items[a.line].at - work.state.items[b.line].at);
}

export function conflict(version: Version) {
  Object.assign(version, { fate: 'trapped', rules: ['duplicate_key'] });
}

/** Traps rows that are in conflict. Identical ones of a file collapse first. */
export function conflicts(versions: Version[], fileOf = ({ delivery }: Version): unknown => delivery) {
  for (const [first, ...copies] of groups(versions, (version) => `${fileOf(version)} ${contentOf(version)}`)) {
    conflict(first);
    for (const copy of copies) copy.fate = 'superseded';
  }
}

/** A delete mark says the same, whatever its other values are. */
const contentOf = ({ fate, row, stamp }: Version) => (fate === 'mark' ? `${row.id} ${stamp[0]}` : show(row));
const sourceOf = ({ load }: Work, { delivery }: Version) => (load.snapshots ? '' : delivery);

/** The same for the rows that one file, or one snapshot, has for one key and date. */
export const momentOf = (work: Work, version: Version) =>
  [version.row.id, version.stamp[0], sourceOf(work, version)].join();

/** Whether a reviewer approved it over the rows that it was in conflict with. */
export const isChosen = ({ load, state: { items } }: Work, { line }: Version) =>
  items[line]?.status === 'approved' && (settlesConflicts(load) || items[line].rules.includes('duplicate_key'));

export function settleConflicts(work: Work, versions: Version[]) {
  const { load, state } = work;
  for (const version of versions.filter(({ fate }) => fate !== 'skipped' && fate !== 'rejected')) {
    const isWinner = (other) =>
      other.line === state.items[version.line]?.lostTo && sourceOf(work, other) === sourceOf(work, version);
    if (versions.some(isWinner)) version.fate = 'superseded';
  }
  for (const rivals of groups(versions.filter(isValid), (version) => momentOf(work, version))) {
    if (groups(rivals, contentOf).length === 1) continue;
    const approved = rivals.filter(({ line }) => state.items[line]?.status === 'approved');
    const kept =
      approved.length > 0 || load.keep
        ? (approved.length > 0 ? approved : rivals).at(load.keep === 'last' ? -1 : 0)
        : undefined;
    const losers = rivals.filter((rival) => rival !== kept);
    for (const loser of losers) if (load.keep || approved.includes(loser)) loser.fate = 'superseded';
    conflicts(losers.filter(isValid), () => '');
  }
}

/** Files the trapped rows, and closes the items of rows that are no longer trapped. Gives the number of new ones. */
export function fileItems({ load, state, counts }: Work, versions: Version[], written: Version[]) {
  const werePending = pendingLines(state);
  // With no key, each arrival under `append` is one more row, and never the pending one.
  const addsUp = load.strategy === 'append' && !load.hasKey && !versions[0]?.isRechecked;
  let newlyTrapped = 0;
  for (const copies of groups(versions, ({ line }) => line)) {
    const [{ line, fate }] = copies;
    const trapped = copies.filter(({ fate }) => fate === 'trapped');
    const item: Item | undefined = state.items[line];
    const wasPending = werePending.includes(line);
    if (trapped.length > 0) {
      const { rules, fileDate, delivery, isRechecked } = trapped.at(-1);
      const own = trapped.filter((copy) => load.strategy !== 'replace by d' || copy.delivery === delivery);
      const occurrences = load.hasKey ? 1 : own.length + (addsUp && wasPending ? item.occurrences : 0);
      const at = isRechecked ? item.at : versions.indexOf(trapped.find((copy) => copy.delivery === delivery));
      state.items[line] = { correction: {}, ...item, status: 'pending', rules, fileDate, delivery, at, occurrences };
      if (!wasPending) newlyTrapped += trapped.length;
    } else if (wasPending && fate === 'rejected') {
      item.status = 'rejected';
    } else if (wasPending && !addsUp && copies.some((copy) => written.includes(copy))) {
      item.status = 'released';
      counts.released += load.hasKey ? 1 : item.occurrences;
    } else if (wasPending && (load.snapshots || copies[0].isRechecked)) {
      item.status = 'superseded';
    }
  }
  // Outside snapshots a row is known by its values, so a pending one may go in under another spelling.
  const arrived = load.snapshots || addsUp ? [] : written.filter(({ isRechecked }) => !isRechecked);
  for (const line of pendingLines(state)) {
    const isTrapped = versions.some((version) => version.line === line && version.fate === 'trapped');
    if (isTrapped || !arrived.some((version) => valuesOf(version.line) === valuesOf(line))) continue;
    state.items[line].status = 'released';
    counts.released += state.items[line].occurrences;
  }
  return newlyTrapped;
}

/** What of a stamp orders versions: file dates only under `upsert`, and a snapshot's parts arrive together. */
export function ageOf({ strategy, snapshots }: Load, [date, fileDate, delivery]: Stamp): Stamp {
  return [date, strategy === 'upsert' ? fileDate : '', snapshots ? 0 : delivery];
}

/** Closes the pending rows whose key has a newer valid version. Only a later file outdates one whose date is at fault. */
export function closeOutdated(work: Work, valid: Stored[]) {
  for (const { line, row, stamp } of recheck(work).filter(hasKey)) {
    const isInDoubt = work.state.items[line].rules.some((rule) => rule === 'invalid_d' || rule === 'missing_d');
    const age = ([date, ...file]: Stamp) => ageOf(work.load, [isInDoubt ? '' : date, ...file]);
    if (valid.some((other) => other.row.id === row.id && compare(age(other.stamp), age(stamp)) > 0))
      work.state.items[line].status = 'superseded';
  }
}
