import type { FileSource } from '../analysis/plan';
import type { SourceFile } from '../sources/files';
import type { BoundPart } from '../sources/rows';
import { counted } from '../words';
import { Versions } from './changes/versions';
import { Fate } from './evaluate/flags';
import { syncHistory } from './history/sync';
import { chooseKeyList } from './intake/choose';
import { withInPlace } from './intake/plain';
import { inputOf, readParts } from './intake/read';
import { upstreamPart } from './intake/upstream';
import type { LoadRun } from './load-run';
import { stage } from './stage/stage';
import type { Staged } from './stage/staged';

/** Takes the rows whose keys the list lacks out of the table, and puts back those that it has again. */
export async function applyLiveKeys(run: LoadRun, source: FileSource): Promise<void> {
  const { session, table, state, options } = run;
  const { files, isNew } = run.plan.keysUpstream ? { files: [], isNew: true } : await chooseKeyList(run, source);
  const mayApplyWaiting = options.force === true && state.waitingDeletes > 0;
  const hasNewRows = run.hasChanged || table.hasChanged || state.has.approvalsToList;
  if (!table.exists || !(isNew || hasNewRows || run.hasSpecChanged || mayApplyWaiting)) return;
  state.has.approvalsToList = undefined;

  run.step('reading the list of keys', 0.9, 1);
  const staged = await stageList(run, source, files);
  await table.align();
  state.keyList = staged.input.deliveries;
  const versions = await Versions.of(run, []);
  const isListed = `exists (from temp.staged as s where s._fate = ${Fate.valid} and ${versions.sameKey('s', 't')})`;
  const move = async (rows: string): Promise<number> => session.run(`create or replace temp table moving as ${rows}`);
  const moved = `select ${table.columnList.replace('"_run"', String(run.number))}`;

  const returning = await move(
    `select ${table.columnList}, _marked from ${table.removed} as t where not _marked and ${isListed}`,
  );
  if (returning > 0) {
    await table.remove('removed', 'from temp.moving');
    await table.insert('rows', `insert into ${table.sql} (${table.columnList}) ${moved} from temp.moving`);
    // It comes back now, whatever its date says.
    await syncHistory(run, { arrived: 'select * replace (null::integer as _delivery) from temp.moving' });
    run.notify(
      `${counted(returning, 'row')} came back, because the list of keys has ${returning > 1 ? 'them' : 'it'} again.`,
    );
  }
  const unlisted = await move(`select ${table.columnList} from ${table.sql} as t where not ${isListed}`);
  const mustWait = staged.count(Fate.trapped, Fate.unkeyed) > 0 && !options.force;
  state.waitingDeletes = mustWait ? unlisted : 0;
  if (mustWait) {
    const [first] = await session.rows<{ file: number; line: number }>(
      `select _file as file, _line as line from temp.staged where _fate in (${Fate.trapped}, ${Fate.unkeyed}) order by _row limit 1`,
    );
    if (first)
      run.notify(
        `The list of keys has a key that cannot be read, at ${run.deliveries.pathOf(first.file)}:${first.line}.`,
      );
  } else if (unlisted > 0) {
    run.guarded.deleted += await session.count(`temp.moving where _run < ${run.number}`);
    await table.remove('rows', 'from temp.moving');
    await session.run(`insert into ${table.removed} (${table.columnList}, _marked) ${moved}, false from temp.moving`);
    const leftAt = run.deliveries.lookUp('0', state.keyList.slice(-1), ({ fileDate }) => fileDate);
    await syncHistory(run, { left: `select *, ${leftAt}::timestamp as _left_at from temp.moving` });
    run.counts.deleted += unlisted;
  }
  run.hasChanged ||= returning + unlisted > 0;
  run.hasNews ||= run.plan.keysUpstream !== undefined && returning + unlisted > 0;
}

/** The list is typed and fixed as the rows are, but only as far as the key needs. */
async function stageList(run: LoadRun, source: FileSource, files: SourceFile[]): Promise<Staged> {
  const { schema, plan } = run;
  const steps = schema.stepsFor(schema.key.map(({ name }) => name));
  const inputs = schema.keyInputs;
  const columns = schema.sourceColumns.filter(({ name }) => inputs.has(name));
  const needed = schema.uses.needed.filter((name) => inputs.has(schema.nameOf(name)));
  const parts: BoundPart[] = [];
  const purpose = { role: 'keys', needed } as const;
  const read = plan.keysUpstream
    ? [await upstreamPart(run, plan.keysUpstream, { purpose })]
    : readParts(run, { ...purpose, source, files, mustHaveHeader: true });
  for await (const { part, names } of read) {
    parts.push({ part, names: names.map((name) => (name !== undefined && inputs.has(name) ? name : undefined)) });
  }
  const input = inputOf(run, parts, source);
  return withInPlace(run, input, () => stage(run, input, { columns, steps, hasKey: true }));
}
