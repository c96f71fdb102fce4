import fs from 'node:fs';
import path from 'node:path';
import { isOnS3 } from '../analysis/paths';
import type { FileSource } from '../analysis/plan';
import type { Scratch } from '../warehouse/scratch';
import { matchFiles, type Tree } from './matching';
import { NamePattern, splitPattern } from './pattern';
import type { Place } from './place';
import { parseS3Url } from './s3/url';

/** A file on disk, or an object on S3. */
export interface SourceFile {
  /** Where its bytes are read. */
  absolute: string;
  /** Relative to the spec, or an s3:// URL: what messages call it. */
  path: string;
  /** Below the fixed part of the pattern. */
  name: string;
  fileDate: string | null;
  size: number;
  /** Changes whenever the file is written or replaced. */
  stamp: string;
  modified: number;
  /** Of an object: downloads it to `absolute`, once. That copy never changes. */
  fetch?: () => Promise<void>;
}

/** The files that a source names, on disk or on S3, in the order in which they are read. */
export async function listFiles(source: FileSource, place: Place, scratch: Scratch): Promise<SourceFile[]> {
  if (!isRemote(source, place)) return findFiles(source, place);
  const { start, rest } = place.split(source.path);
  const pieces = splitPattern(rest);
  // Before the pattern comes `s3://bucket`, or a variable with the rest of its name.
  const { bucket, key } = parseS3Url(start + pieces.splice(0, start ? 1 : 3).join('/'));
  const segments = pieces.map((text) => new NamePattern(text));
  const folder = segments.length > 0 ? key.replace(/[^/]$/, '$&/') : key;
  const { bucketTree } = await import('./s3/bucket');
  const tree = await bucketTree({ bucket, key: folder }, segments, place, scratch);
  return inOrder(matchFiles(tree, segments, source.except));
}

/** Whether a source is on S3, be it through a variable. */
export function isRemote(source: FileSource, place: Place): boolean {
  const { start, rest } = place.split(source.path);
  return isOnS3(start + rest);
}

/** `listFiles` for the editor, which never contacts S3: a remote source has no files here. */
export function findFiles(source: FileSource, place: Place): SourceFile[] {
  if (isRemote(source, place)) return [];
  const { start, rest } = place.split(source.path);
  const root = start ? '' : path.parse(rest).root;
  const [first = '', ...others] = splitPattern(rest.slice(root.length));
  // `$INBOX/a.csv` goes on in a folder, and `${DAY}_a.csv` in a name.
  const from = path.resolve(place.folder, root, start && start + first);
  const segments = (start ? others : [first, ...others]).filter(Boolean).map((text) => new NamePattern(text));
  return inOrder(matchFiles(diskTree(from, place), segments, source.except));
}

export function noFilesMessage(source: FileSource, place: Place): string {
  const besides = source.except.length > 0 ? ', other than those under `except`' : '';
  const { start, rest } = place.split(source.path);
  if (isRemote(source, place))
    return `No object matches '${start}${rest}'${besides}. Check the path, and the endpoint.`;
  const shown = place.relative(place.resolve(source.path));
  return `No file matches '${shown}'${besides}. Paths start at the spec's folder, ${place.folder}.`;
}

function inOrder(files: SourceFile[]): SourceFile[] {
  return files
    .map((file) => ({ file, order: orderOf(file) }))
    .sort((a, b) => (a.order < b.order ? -1 : 1))
    .map(({ file }) => file);
}

/** Sorts by the date in the name, then by the name with its numbers as numbers. */
export function orderOf({ fileDate, name }: { fileDate: string | null; name: string }): string {
  const natural = name
    .toLowerCase()
    .replace(/\.(?=[a-z][a-z\d]*(\.gz)?$)/, '\x01')
    .replace(/\d+/g, (digits) => digits.padStart(32, '0'));
  return `${fileDate ?? ''}\0${natural}\0${name}`;
}

export function stampOf(absolute: string): string | undefined {
  const stats = fs.statSync(absolute, { bigint: true, throwIfNoEntry: false });
  return stats && stampFrom(stats);
}

function stampFrom({ size, mtimeNs, ctimeNs }: fs.BigIntStats): string {
  return `${size}:${mtimeNs}:${ctimeNs}`;
}

function diskTree(from: string, place: Place): Tree {
  return {
    has: (way) => fs.existsSync(path.join(from, ...way)),
    entriesOf(way) {
      const folder = path.join(from, ...way);
      const isFolder = fs.existsSync(folder) && fs.statSync(folder).isDirectory();
      const entries = isFolder ? fs.readdirSync(folder, { withFileTypes: true }) : [];
      return entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
    },
    fileAt(way, name) {
      const absolute = path.join(from, ...way);
      const stats = fs.statSync(absolute, { bigint: true, throwIfNoEntry: false });
      if (!stats?.isFile()) return undefined;
      return {
        absolute,
        path: place.relative(absolute),
        name: name ? path.posix.normalize(name) : path.basename(absolute),
        size: Number(stats.size),
        stamp: stampFrom(stats),
        modified: Number(stats.mtimeMs),
      };
    },
  };
}
