import type { BoundPart } from '../../sources/rows';
import type { LoadRun } from '../load-run';

/**
 * The same parts, those that have `lines` with only the lines that `wanted` has as `_file` and `_line`. `totals` is
 * how many rows a file must turn out to have, by its delivery.
 */
export async function withOnlyLines(
  run: LoadRun,
  parts: BoundPart[],
  wanted: string,
  totals?: Map<number, number>,
): Promise<BoundPart[]> {
  const files = await run.session.rows<{ file: number; lines: string }>(
    `select _file as file, to_json(list(_line order by _line)) as lines from ${wanted} group by _file`,
  );
  const lines = new Map(files.map(({ file, lines }) => [file, JSON.parse(lines) as number[]]));
  const narrowed = [];
  for (const { part, names } of parts) {
    const { delivery, file } = part;
    const only = part.lines ? await part.lines.only(lines.get(delivery) ?? [], totals?.get(delivery)) : part;
    narrowed.push({ part: only ?? run.startAgainWith(({ irregular }) => irregular.add(file.absolute)), names });
  }
  return narrowed;
}
