// Random loads and sequences. There are few keys, dates and values, so that rows collide all the time.
import fc from 'fast-check';
import type { Folder } from './files';
import type { Load } from './load';

/** One of the values, each with its weight. Shrinking moves toward the first. */
const weighted = <T>(...choices: [T, number][]) =>
  fc.constantFrom(...choices.flatMap(([value, weight]) => Array<T>(weight).fill(value)));
const seldom = <T>(arbitrary: fc.Arbitrary<T>, once: number) =>
  fc.oneof(
    { withCrossShrink: true },
    { arbitrary: fc.constant(undefined), weight: once - 1 },
    { arbitrary, weight: 1 },
  );

const id = weighted(['1', 12], ['2', 8], ['3', 4], ['', 1]);
const d = weighted(['2024-01-01', 10], ['2024-01-02', 8], ['2024-01-03', 6], ['', 2], ['soon', 1]);
const v = weighted(['1', 8], ['2', 5], ['3', 3], ['20', 3], ['20.0', 2], ['30', 2], ['', 1], ['x', 1]);
const op = weighted(['U', 140], ['D', 30], ['S', 12], ['X', 12], ['F', 1], ['U,too many', 5]);
const line = fc.tuple(id, d, v, op).map((fields) => fields.join());
const lines = (minLength: number, maxLength: number) => fc.array(line, { minLength, maxLength });

const name = fc.constantFrom('2024-02-01', '2024-02-02', '2024-02-03', '2024-02-04');
const index = fc.nat(5);
const kind = <T extends string>(value: T) => fc.constant(value);
const edit = fc.oneof(
  { weight: 6, arbitrary: fc.record({ kind: kind('write'), name, lines: lines(0, 5) }) },
  { weight: 3, arbitrary: fc.record({ kind: kind('grow'), index, lines: lines(1, 2) }) },
  { weight: 2, arbitrary: fc.record({ kind: kind('alter'), index, at: index, lines: lines(0, 1) }) },
  { weight: 3, arbitrary: fc.record({ kind: kind('copy'), index, name, lines: lines(0, 1) }) },
  { weight: 1, arbitrary: fc.record({ kind: kind('rotate'), index, name, lines: lines(1, 2) }) },
  { weight: 1, arbitrary: fc.record({ kind: kind('remove'), index }) },
);

/** The folder after an edit. `index` picks one of the files that are there. */
export function edited(folder: Folder, edit): Folder {
  const names = Object.keys(folder).sort();
  const picked = names[edit.index % names.length];
  if (edit.kind === 'write' || !picked) return { ...folder, [edit.name ?? '2024-02-02']: edit.lines ?? [] };
  const { [picked]: old, ...others } = folder;
  switch (edit.kind) {
    case 'grow':
      return { ...folder, [picked]: [...old, ...edit.lines] };
    case 'alter':
      return { ...folder, [picked]: old.toSpliced(edit.at % old.length, 1, ...edit.lines) };
    case 'copy':
      return { ...folder, [edit.name]: [...old, ...edit.lines] };
    case 'rotate':
      return { ...folder, [picked]: edit.lines.slice(0, 1), [edit.name]: [...old, ...edit.lines.slice(1)] };
    default:
      return others;
  }
}

const change = fc.constantFrom<Partial<Load>>(
  ...[10, 25, 99].map((ceiling) => ({ ceiling })),
  ...[undefined, 3, 20].map((fixTo) => ({ fixTo })),
  ...[2, 3].map((factor) => ({ factor })),
  ...['S', 'X'].map((skipped) => ({ skipped })),
);
const correction = fc.constantFrom<Record<string, string>>(
  {},
  { v: '3' },
  { v: '30' },
  { id: '2' },
  { d: '2024-01-02' },
  { id: '1', d: '2024-01-02', v: '3', op: 'U' },
);

/** Every step holds a run, which is what happens when there is nothing to decide or to undo. */
const step = fc.record({
  command: weighted(['run', 8], ['approve', 4], ['reject', 2], ['undo', 1]),
  edits: fc.array(edit, { maxLength: 3 }),
  change: seldom(change, 4),
  isForced: weighted([false, 5], [true, 1]),
  index,
  correction: seldom(correction, 2),
});

const flag = fc.boolean();
const snapshots = fc.constantFrom('each', 'all');
const keep = seldom(fc.constantFrom('first', 'last'), 3);
const KEYED = { hasKey: fc.constant(true), keep };
const VERSIONED = { ...KEYED, hasDate: flag, hasHistory: weighted([false, 1], [true, 3]) };
const DELETING = { deleteLimit: fc.constantFrom(undefined, 100, 40) };

const load = (strategy: Load['strategy'], clauses = {}) =>
  fc.record({
    strategy: fc.constant(strategy),
    hasFileDates: flag,
    trapLimit: seldom(fc.constant(60), 8),
    ceiling: fc.constant(10),
    skipped: fc.constant('S'),
    ...clauses,
  }) as fc.Arbitrary<Load>;

export const LOADS = {
  once: load('once', { hasKey: flag }),
  replace: load('replace', { snapshots, ...DELETING }),
  'replace with a key': load('replace', { snapshots, ...DELETING, ...KEYED, hasDate: flag }),
  'replace by': load('replace by d', DELETING),
  'replace by, with a key': load('replace by d', { ...DELETING, ...KEYED }),
  append: load('append'),
  'append with a key': load('append', KEYED),
  upsert: load('upsert', VERSIONED),
  'upsert with delete marks': load('upsert', { ...VERSIONED, hasDeleteMarks: fc.constant(true) }),
  'mirror of each file': load('mirror', { ...VERSIONED, ...DELETING, snapshots: fc.constant('each') }),
  'mirror of all files': load('mirror', { ...VERSIONED, ...DELETING, snapshots: fc.constant('all') }),
};

const STEPS = 6;

/** The steps after the first are optional, so that shrinking can drop them. */
export const sequences = (loads: fc.Arbitrary<Load>) =>
  fc.record({
    load: loads,
    first: fc.record({ kind: kind('write'), name, lines: lines(1, 6) }),
    steps: fc.array(fc.option(step, { freq: 100 }), { minLength: STEPS, maxLength: STEPS }),
  });
