import path from 'node:path';
import { columnName, looseName } from '../../analysis/names';
import type { DeclaredColumn, FileSource } from '../../analysis/plan';
import { Failure } from '../../failure';
import { Schema } from '../../pipeline/columns/schema';
import { peek } from '../../pipeline/intake/peek';
import { findFiles, type SourceFile } from '../../sources/files';
import { OptionNeeded } from '../../sources/part';
import type { Place } from '../../sources/place';
import { withSession } from '../../warehouse/engine';
import { draftLoad } from './load';
import { type DraftLoad, plainSource, readingPlan } from './model';
import { type Kinship, kinshipOf, loadNameOf, pathOf, patternOf } from './patterns';

/** A way to read a file, with the columns that it gives. */
export interface Opening {
  source: FileSource;
  /** Only under `header none`. */
  declared: DeclaredColumn[];
  headers: string[];
}

type Open = (file: SourceFile, source?: FileSource) => Promise<Opening[]>;

export async function draftLoads(paths: string[], place: Place): Promise<DraftLoad[]> {
  const sources = await withSession((session, scratch) => {
    // Readers say which option would get past a file, so trying what they offer finds the options.
    const widths = new Map<SourceFile, number>();
    const open: Open = async (file, source = plainSource(file.path)) => {
      const fields = Array.from(
        { length: source.header === 'none' ? (widths.get(file) ?? 0) : 0 },
        (_, index) => `column_${index + 1}`,
      );
      const declared = fields.map((name) => ({ name, formats: [], headers: [] }));
      try {
        const part = await peek(session, scratch, new Schema(readingPlan(source, declared), []), file);
        return part ? [{ source, declared, headers: part.fields.map(({ header }) => looseName(header)) }] : [];
      } catch (error) {
        if (
          !(error instanceof OptionNeeded) ||
          error.choices.some((choice) => Object.keys(choice).every((option) => option in source))
        )
          throw error;
        widths.set(file, error.width);
        const openings = [];
        for (const choice of error.choices) openings.push(...(await open(file, { ...source, ...choice })));
        return openings;
      }
    };
    return findSources(paths, place, open);
  });

  const loads: DraftLoad[] = [];
  for (const { opening, files } of sources) {
    const wanted =
      columnName(opening.source.sheet ?? '').replace(/^(?=\d)/, 'sheet_') ||
      loadNameOf(opening.source.path, files[0]?.absolute ?? '');
    let name = wanted;
    for (let count = 2; loads.some((load) => load.name === name); count++) name = `${wanted}_${count}`;
    loads.push(await draftLoad(name, opening, files, place));
  }
  return loads;
}

/** Sorts the files into kinds, and gives each a path that finds its siblings too. */
async function findSources(
  paths: string[],
  place: Place,
  open: Open,
): Promise<{ opening: Opening; files: SourceFile[] }[]> {
  const kinds: { files: [SourceFile, ...SourceFile[]]; openings: Opening[] }[] = [];
  for (const absolute of paths) {
    const file = findFiles(plainSource(pathOf(absolute, place)), place).find(
      (found) => found.absolute === absolute,
    ) as SourceFile;
    const openings = await open(file);
    const kind = kinds.find(({ files, openings: known }) => {
      const other = files.at(-1) as SourceFile;
      const isNear =
        path.dirname(other.absolute) === path.dirname(absolute) &&
        path.extname(other.name).toLowerCase() === path.extname(file.name).toLowerCase();
      return isNear && areAlike(known, openings, kinshipOf(other.name, file.name));
    });
    if (kind)
      Object.assign(kind, { files: [...kind.files, file], openings: openings.length > 0 ? openings : kind.openings });
    else kinds.push({ files: [file], openings });
  }

  const sources = [];
  for (const { files, openings } of kinds) {
    if (openings.length === 0)
      throw new Failure(`${files[0].path} is empty, so there is nothing to draft a spec from.`);
    const pattern = patternOf(files.map(({ absolute }) => absolute) as [string], place);
    const matched = pattern === undefined ? files : findFiles(plainSource(pattern), place);
    const strangers: SourceFile[] = [];
    for (const file of matched
      .filter(({ absolute }) => !files.some((given) => given.absolute === absolute))
      .slice(-200)) {
      const theirs = await open(file).catch(() => undefined);
      if (!theirs || !areAlike(openings, theirs, kinshipOf(file.name, files[0].name))) strangers.push(file);
    }
    const isAlone = pattern === undefined || (strangers.length > 0 && matched.length - strangers.length === 1);
    const where = isAlone
      ? { path: pathOf(files[0].absolute, place) }
      : { path: pattern, except: strangers.map(({ name }) => name) };
    const members = isAlone ? files : matched.filter((file) => !strangers.includes(file));
    sources.push(
      ...openings.map((opening) => ({
        opening: { ...opening, source: { ...opening.source, ...where } },
        files: members,
      })),
    );
  }
  return sources;
}

/** The closer the names, the fewer columns two files need share: versions drift. An empty file is like any other. */
function areAlike([a]: Opening[], [b]: Opening[], kinship: Kinship): boolean {
  if (!a || !b) return kinship !== 'none';
  const common = a.headers.filter((header) => b.headers.includes(header)).length;
  const [fewer, more] = [a.headers.length, b.headers.length].sort((x, y) => x - y) as [number, number];
  return { dated: common > 0, numbered: common >= fewer * 0.6, none: common >= more * 0.8 }[kinship];
}
