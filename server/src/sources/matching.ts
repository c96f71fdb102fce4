import { Failure } from '../failure';
import type { SourceFile } from './files';
import { dateOf, type DateParts, NamePattern } from './pattern';

/** Folders and files, on disk or in a bucket. Each is reached by the names on the way to it. */
export interface Tree {
  has(way: string[]): boolean;
  entriesOf(way: string[]): { name: string; isFolder: boolean }[];
  /** `name` is empty where the pattern is all fixed. Nothing for what is no file. */
  fileAt(way: string[], name: string): Omit<SourceFile, 'fileDate'> | undefined;
}

interface Match {
  way: string[];
  parts: DateParts;
}

/** Office lock files, hidden files, and Loadspec's own. */
const NEVER_MATCHED = /^\.|^~\$|^(thumbs\.db|desktop\.ini)$|\.(load|duckdb|duckdb\.wal)$/i;

export function matchFiles(tree: Tree, segments: NamePattern[], except: string[]): SourceFile[] {
  const excepted = except.map((text) => new NamePattern(text));
  const isExcepted = (name: string): boolean => excepted.some((pattern) => pattern.match(name));
  const fixed = segments.findIndex(({ isPlain }) => !isPlain);
  return [...walk(tree, { way: [], parts: {} }, segments)].flatMap(({ way, parts }) => {
    const name = fixed < 0 ? '' : way.slice(fixed).join('/');
    // What is excepted may be unreadable, so it is not even looked at.
    const file = isExcepted(name) || isExcepted(way.at(-1) ?? '') ? undefined : tree.fileAt(way, name);
    if (!file || isExcepted(file.name)) return [];
    const fileDate = Object.keys(parts).length > 0 ? dateOf(parts) : null;
    if (fileDate !== undefined) return { ...file, fileDate };
    throw new Failure(
      `The name of ${file.path} has no real date where the pattern has one. Rename it, or leave it out with \`except\`.`,
    );
  });
}

function* walk(tree: Tree, at: Match, segments: NamePattern[]): Iterable<Match> {
  const [segment, ...deeper] = segments;
  if (!segment) {
    yield at;
    return;
  }
  const into = (name: string, parts: DateParts = {}): Match => ({
    way: [...at.way, name],
    parts: { ...at.parts, ...parts },
  });
  if (segment.isPlain && tree.has(into(segment.text).way)) {
    yield* walk(tree, into(segment.text), deeper);
    return;
  }
  const entries = tree.entriesOf(at.way).filter(({ name }) => !NEVER_MATCHED.test(name));
  if (segment.text === '**' && deeper.length > 0) {
    yield* walk(tree, at, deeper);
    for (const { name, isFolder } of entries) if (isFolder) yield* walk(tree, into(name), segments);
    return;
  }
  for (const { name } of entries) {
    const parts = segment.match(name);
    if (parts) yield* walk(tree, into(name, parts), deeper);
  }
}
