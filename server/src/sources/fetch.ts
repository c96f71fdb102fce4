import type { SourceFile } from './files';

const AT_ONCE = 16;

/** Brings objects to their `absolute`. After a failure it starts no more, and waits for those that are under way. */
export async function fetchFiles(files: SourceFile[]): Promise<void> {
  const waiting = files.filter(({ fetch }) => fetch).reverse();
  const errors: unknown[] = [];
  const work = async (): Promise<void> => {
    while (waiting.length > 0 && errors.length === 0)
      await waiting
        .pop()
        ?.fetch?.()
        .catch((error: unknown) => errors.push(error));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  if (errors.length > 0) throw errors[0];
}

/** DuckDB's messages name the copies that it read, and users know the objects. */
export function withoutCopies(message: string, files: SourceFile[]): string {
  return files.reduce((text, { fetch, absolute, path }) => (fetch ? text.split(absolute).join(path) : text), message);
}
