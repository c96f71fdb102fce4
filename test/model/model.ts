// The model's commands. It is written from the language's contract and the manual, and imports nothing of the engine.
import { isDeepStrictEqual } from 'node:util';
import { changedFiles, deliver, newLines, type Delivery, type Folder } from './files';
import { intervals, recomputeCurrent } from './history';
import type { Load } from './load';
import { hasKey, isValid, isWaivable, momentOf, offence, pendingLines, recheck, versionOf } from './review';
import { cellsOf, computed, show, type Cells, type Version } from './rows';
import { Failure, GuardFailure, noCounts, State, type Work } from './state';
import { apply } from './strategies';

const hasSpecChanged = ({ load, state }: Work) => !isDeepStrictEqual(load, state.load);
const versionsOf = (work: Work, files: Delivery[]) =>
  files.flatMap((file) => file.lines.map((line) => versionOf(work, line, file)));

/** Applies the guards of section 6 to what an action does. */
function guarded(work: Work, action: () => void) {
  const { load, state, counts } = work;
  const before = { ...counts, rows: state.table.length, newlyTrapped: work.newlyTrapped };
  action();
  const lost =
    { mirror: counts.deleted - before.deleted, upsert: 0 }[load.strategy] ?? before.rows - state.table.length;
  const isOver = (part, whole, limit = 100) => limit < 100 && part * 100 > whole * limit;
  const losesAll = lost > 0 && lost === before.rows && load.deleteLimit !== 100;
  const losesMany = isOver(lost, before.rows, load.deleteLimit ?? (lost >= 10 ? 20 : 100));
  const trapsMany = isOver(work.newlyTrapped - before.newlyTrapped, counts.read - before.read, load.trapLimit);
  if ((losesAll || losesMany || trapsMany) && !work.isForced) throw new GuardFailure();
}

/** Checks pending rows again, which no guard counts as newly trapped. */
function recheckPending(work: Work, lines?: string[]) {
  const { newlyTrapped } = work;
  apply(work, { versions: recheck(work, lines) });
  work.newlyTrapped = newlyTrapped;
}

function addFiles(work: Work, folder: Folder) {
  const { load, state } = work;
  for (const stored of state.table) stored.row = computed(load, stored.row);
  recomputeCurrent(work);
  const names = changedFiles(work, folder);
  const resent = state.deliveries.flatMap(({ name }, index) => (names.includes(name) ? index + 1 : []));
  const earlier = state.deliveries.length;
  const lines = newLines(work, folder, names);
  const files = names.map((name) => ({ ...deliver(work, name, folder[name]), lines: lines[name] }));
  apply(work, { versions: versionsOf(work, files), resent });
  recheckPending(
    work,
    pendingLines(state).filter((line) => state.items[line].delivery <= earlier),
  );
}

function takeSnapshot(work: Work, folder: Folder, names: string[]) {
  const files = names.map((name) => deliver(work, name, folder[name]));
  const snapshot = { fileDate: files.at(-1).fileDate };
  guarded(work, () => apply(work, { versions: versionsOf(work, files), snapshot }));
  work.state.snapshot = names;
}

/** Whether the latest snapshot must be read again though it has not changed. */
function isStale(work: Work) {
  const { state, isForced } = work;
  return hasSpecChanged(work) || (state.deletesWait && (isForced || recheck(work).every(hasKey)));
}

function takeAll(work: Work, folder: Folder) {
  const names = Object.keys(folder).sort();
  const isChanged = changedFiles(work, folder).length > 0 || !isDeepStrictEqual(names, work.state.snapshot);
  if (isChanged || isStale(work)) takeSnapshot(work, folder, names);
}

function takeEach(work: Work, folder: Folder) {
  const [latest = ''] = work.state.snapshot;
  const changed = changedFiles(work, folder);
  for (const name of changed.filter((name) => name < latest)) deliver(work, name, folder[name]);
  const names = changed.filter((name) => name >= latest);
  if (names.length === 0 && isStale(work)) {
    if (!folder[latest]) throw new Failure('the snapshot to read again is gone');
    names.push(latest);
  }
  for (const name of names) {
    const before = structuredClone(work);
    try {
      takeSnapshot(work, folder, [name]);
    } catch (error) {
      if (!(error instanceof GuardFailure) || name === names.at(-1)) throw error;
      deliver(Object.assign(work, before), name, folder[name]);
    }
  }
}

/** Under `once` a changed spec applies to pending rows alone, and not at all if it would change stored ones. */
function leaveAlone(work: Work) {
  const { load, state } = work;
  const formula = ({ factor, fixTo }: Load) => factor && [factor, fixTo].join();
  if (pendingLines(state).length === 0 || formula(load) !== formula(state.load)) work.load = state.load;
  else recheckPending(work);
}

function run(work: Work, folder: Folder) {
  const { load, state } = work;
  if (load.strategy === 'once' && state.load) return leaveAlone(work);
  if (Object.keys(folder).length === 0 && (load.snapshots || !state.load)) throw new Failure('no file matches');
  if (load.snapshots === 'each') takeEach(work, folder);
  else if (load.snapshots === 'all') takeAll(work, folder);
  else guarded(work, () => addFiles(work, folder));
}

function setPrecedent({ load, state }: Work, verdict, { line, row }: Version, rules: string[]) {
  if (load.hasKey && typeof row.id === 'number' && rules.length > 0)
    state.precedents.push({ verdict, id: row.id, offences: rules.map((rule) => offence(line, rule)) });
}

/** A decision may cover other versions of its key. */
function recheckKey(work: Work, decided: Version) {
  const others = recheck(work).filter(
    (other) => hasKey(other) && other.row.id === decided.row.id && other.line !== decided.line,
  );
  if (work.load.hasKey)
    recheckPending(
      work,
      others.map(({ line }) => line),
    );
}

function reject(work: Work, line: string) {
  const item = work.state.items[line];
  const [version] = recheck(work, [line]);
  if (!item.rules.includes('duplicate_key')) setPrecedent(work, 'reject', version, item.rules);
  item.status = 'rejected';
  recheckKey(work, version);
  return { isApplied: true, hasLost: false };
}

/** A row that does not pass stays pending, with its correction. */
function approve(work: Work, line: string, correction: Cells) {
  const { state } = work;
  const [asTrapped] = recheck(work, [line]);
  const isRival = (other: Version) =>
    other.rules.includes('duplicate_key') && momentOf(work, other) === momentOf(work, asTrapped);
  const rivals = isRival(asTrapped) ? recheck(work).filter((other) => other.line !== line && isRival(other)) : [];
  const cells = Object.entries({ ...state.items[line].correction, ...correction });
  const corrected = Object.fromEntries(cells.filter(([name, text]) => text !== (cellsOf(line)?.[name] ?? '')));
  Object.assign(state.items[line], { status: 'approved', correction: corrected });

  const versions = recheck(work, [line]);
  apply(work, { versions });
  const { status, rules, delivery } = state.items[line];
  const isApplied = status === 'approved';
  if (isApplied) {
    setPrecedent(
      work,
      'approve',
      asTrapped,
      rules.filter((rule) => isWaivable(rule, corrected)),
    );
    for (const rival of rivals) Object.assign(state.items[rival.line], { status: 'superseded', lostTo: line });
    work.approved = versions[0];
  } else {
    if (status === 'pending') recheckPending(work, [line]);
    state.items[line].refusedAs = JSON.stringify([state.items[line].rules, corrected, delivery]);
  }
  const hasLost = isApplied && isValid(versions[0]) && ![...state.table, ...state.marks].includes(versions[0]);
  recheckKey(work, asTrapped);
  return { isApplied, hasLost };
}

/** A changed rule that changes no row leaves nothing to undo. */
const contents = (state: State) => ({ ...state, load: [state.load?.factor, state.load?.factor && state.load.fixTo] });

export class Model {
  state = new State();
  past: State[] = [];

  /** Does a command on a copy of the state, and keeps the copy unless the command fails. */
  private transact<T>(load: Load, now: string, isForced: boolean, command: (work: Work) => T) {
    const work = { load, now, isForced, state: structuredClone(this.state), counts: noCounts(), newlyTrapped: 0 };
    try {
      const result = command(work);
      work.state.load = work.load;
      if (!isDeepStrictEqual(contents(work.state), contents(this.state))) this.past.push(this.state);
      this.state = work.state;
      return { result, counts: work.counts };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return undefined;
    }
  }

  /** Gives the counts, or nothing if the load fails. */
  run(load: Load, now: string, folder: Folder, isForced: boolean) {
    const done = this.transact(load, now, isForced, (work) => run(work, folder));
    return done && { ...done.counts, pending: pendingLines(this.state).length, rows: this.state.table.length };
  }

  /** With a correction, even an empty one, it approves; with none it rejects. */
  decide(now: string, line: string, correction?: Cells) {
    const command = (work) => (correction ? approve(work, line, correction) : reject(work, line));
    return this.transact(this.state.load, now, true, command).result;
  }

  undo() {
    this.state = this.past.pop();
  }

  /** What a user can query. */
  view() {
    const { table, items, load } = this.state;
    return {
      table: table.map(({ row }) => show(row)).sort(),
      history: load.hasHistory ? intervals(this.state).sort() : [],
      pending: pendingLines(this.state)
        .map((line) => `${line} ${items[line].rules.toSorted().join(', ')}`)
        .sort(),
    };
  }
}
