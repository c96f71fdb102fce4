import { Failure } from '../../failure';
import type { Delivery } from '../../warehouse/deliveries';
import { counted } from '../../words';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { filesOf } from './choose';
import type { Resent } from './held';

const DIGEST = 'bit_xor(hash(_hash, place))::varchar';

export interface Precedents {
  resent: Resent[];
  /** How many rows each of those shares with its earlier content. */
  shared: Map<Delivery, number>;
  /** Those that are known to have only grown. */
  grown: Set<Delivery>;
  /** What a file could be a copy of, besides the other staged ones. */
  loaded: Delivery[];
}

/**
 * With no key, rows go by content: a file that begins with the whole of a loaded one adds only the rest.
 * Gives queries for the `_row`s that are loaded already.
 */
export async function loadedRows(
  run: LoadRun,
  { resent, shared, grown, loaded: earlier }: Precedents,
): Promise<string[]> {
  const { session, deliveries, schema, options } = run;
  await session.run(
    `create or replace temp table placed as select _file, _row, _hash, row_number() over (partition by _file order by _row) as place
     from temp.staged where _fate not in (${Fate.aside}, ${Fate.blank})`,
  );
  const wholes = await session.rows<{ id: number; firstRow: string; allRows: string }>(
    `select _file as id, arg_min(_hash, place)::varchar as "firstRow", ${DIGEST} as "allRows" from temp.placed group by _file order by _file`,
  );
  const files = wholes.map(({ id, ...fingerprints }) => Object.assign(deliveries.get(id), fingerprints));
  const own = new Map(resent.map(({ now, before }) => [now, before]));
  const loaded = new Map<string | null, Delivery[]>();
  const remember = (file: Delivery): void => {
    const alike = loaded.get(file.firstRow) ?? [];
    if (!alike.some(({ allRows }) => allRows === file.allRows)) loaded.set(file.firstRow, [...alike, file]);
  };
  const inBatch = new Set<Delivery>(files);
  earlier.filter((file) => !inBatch.has(file)).forEach(remember);

  const moved = await movedAway(run, resent);

  // Files that grew come first, so that a copy of one is measured against all that it holds now.
  const candidates = [...files.filter((file) => own.has(file)), ...files.filter((file) => !own.has(file))].flatMap(
    (file) => {
      const before = own.get(file);
      const copied = schema.uses.ofFile.length > 0 ? [] : before ? moved : (loaded.get(file.firstRow) ?? []);
      const others = before ? [before, ...copied] : copied;
      remember(file);
      return others
        .filter(({ firstRow, rows }) => firstRow === file.firstRow && rows <= file.rows)
        .map((start) => ({ file, start }));
    },
  );
  const starts = await longestStarts(run, candidates);

  const mayRepeat = (file: Delivery): boolean => {
    const before = own.get(file);
    return before !== undefined && !grown.has(file) && (Boolean(shared.get(file)) || before.reading !== file.reading);
  };
  for (const file of files) {
    const start = starts.get(file);
    if (start && start !== own.get(file)) {
      const rest = start.rows === file.rows ? 'nothing was added' : 'only the rest was added';
      run.notify(`${file.path} begins with the ${counted(start.rows, 'row')} of ${start.path}, so ${rest}.`);
    } else if (!start && mayRepeat(file) && !options.force) {
      throw new Failure(
        `${file.path} has changed, but not just by growing, and with no key its new rows cannot be told from the loaded ones. Add a \`key\`, use \`strategy replace by file_name\`, or add the whole file with \`--force\`.`,
      );
    }
  }
  if (starts.size === 0) return [];
  const lengths = [...starts].map(([file, start]) => `(${file.id}, ${start.rows})`).join(', ');
  return [
    `select _row from temp.placed join (values ${lengths}) as starts(_file, length) using (_file) where place <= length`,
  ];
}

/** What files last held that have since gone or been overwritten. A log that is rotated has it under another name. */
async function movedAway(run: LoadRun, resent: Resent[]): Promise<Delivery[]> {
  const { deliveries, options } = run;
  if (resent.length === 0 || options.full) return [];
  const present = new Set((await filesOf(run)).map(({ name }) => name));
  return deliveries.earlier.filter(
    (file) =>
      file === deliveries.historyOf('rows', file).findLast(({ rows }) => rows > 0) &&
      (!present.has(file.name) || resent.some(({ now, before }) => before === file && now.overwrites)),
  );
}

/** For each file, the longest candidate that it really begins with. */
async function longestStarts(
  run: LoadRun,
  candidates: { file: Delivery; start: Delivery }[],
): Promise<Map<Delivery, Delivery>> {
  if (candidates.length === 0) return new Map();
  const pairs = candidates.map(({ file, start }, index) => `(${index}, ${file.id}, ${start.rows})`).join(', ');
  const digests = await run.session.rows<{ pair: number; digest: string }>(
    `select pair, ${DIGEST} as digest from temp.placed join (values ${pairs}) as pairs(pair, _file, length) using (_file)
     where place <= length group by pair, length order by length`,
  );
  return new Map(
    digests.flatMap(({ pair, digest }) => {
      const candidate = candidates[pair];
      return candidate?.start.allRows === digest ? [[candidate.file, candidate.start] as const] : [];
    }),
  );
}
