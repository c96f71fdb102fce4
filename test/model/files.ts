// The model of which lines a run takes from the files (section 2 of the contract).
import { contentOf, without, type Origin } from './rows';
import { Failure, type Work } from './state';

/** Each file's lines below the header, by its name, which is a date. */
export type Folder = Record<string, string[]>;
export interface Delivery extends Origin {
  lines: string[];
}

const lastLoaded = ({ state }: Work, name) => state.deliveries.findLast((file) => file.name === name)?.lines;
/** A file that was empty for a while is still known by the rows that it had. */
const lastRows = ({ state }: Work, name) =>
  state.deliveries.findLast((file) => file.name === name && file.lines.length > 0)?.lines;
const beginsWith = (lines, start) =>
  start.every((line, at) => at < lines.length && contentOf(line) === contentOf(lines[at]));

export const changedFiles = (work: Work, folder: Folder) =>
  Object.keys(folder)
    .sort()
    .filter((name) => lastLoaded(work, name)?.join('\n') !== folder[name].join('\n'));

/** Records that a file was read. */
export function deliver({ load, state }: Work, name: string, lines: string[]): Delivery {
  return { lines, fileDate: load.hasFileDates ? name : '', delivery: state.deliveries.push({ name, lines }) };
}

/** The lines that each new or changed file adds, where files add up. */
export function newLines(work: Work, folder: Folder, names: string[]): Folder {
  const { load, state } = work;
  if (load.strategy === 'replace by d' || load.strategy === 'once') return folder;
  if (load.hasKey)
    return Object.fromEntries(
      names.map((name) => [name, without(folder[name], lastRows(work, name) ?? [], contentOf)]),
    );

  const added: Folder = {};
  const loaded = state.deliveries.map(({ lines }) => lines);
  const moved = state.deliveries
    .filter(
      ({ name, lines }) => lines === lastRows(work, name) && without(lines, folder[name] ?? [], contentOf).length > 0,
    )
    .map(({ lines }) => lines);
  // Known files come first, so that a copy is measured against all that its original holds now.
  for (const name of names.toSorted((a, b) => Number(!lastRows(work, a)) - Number(!lastRows(work, b)))) {
    const [lines, before] = [folder[name], lastRows(work, name)];
    // A known file may have grown, or be where a log was rotated to. A new one may be a copy of any.
    const starts = (before ? [before, ...moved] : loaded).filter((start) => beginsWith(lines, start));
    const known = Math.max(0, ...starts.map((start) => start.length));
    const sharesRows = without(lines, before ?? [], contentOf).length < lines.length;
    if (known === 0 && sharesRows && !work.isForced) throw new Failure(`${name} changed ambiguously`);
    added[name] = lines.slice(known);
    loaded.push(lines);
  }
  return added;
}
