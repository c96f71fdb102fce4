import type { BoundPart } from '../../sources/rows';
import { literal } from '../../sql/quote';
import { trappedTable } from '../../warehouse/trapped';
import { applyBatch } from '../batch';
import { MALFORMED } from '../evaluate/evaluate';
import { filesOf } from '../intake/choose';
import { inputOf, openReader } from '../intake/read';
import type { LoadRun } from '../load-run';
import { stage } from '../stage/stage';

/** A malformed line has no columns to check again. Where its file is still there, new file options are tried on that. */
export async function rereadMalformed(run: LoadRun): Promise<void> {
  const { session, plan, deliveries, schema } = run;
  const items = `${trappedTable(plan.name)} where status = 'pending' and list_contains(rules, ${literal(MALFORMED.rule)})`;
  const ids = new Set(
    (await session.rows<{ id: number }>(`select distinct _delivery as id from ${items}`)).map(({ id }) => id),
  );
  for (const file of ids.size > 0 ? await filesOf(run) : []) {
    const delivery = await deliveries.current('rows', file);
    if (!delivery || !ids.has(delivery.id) || delivery.reading === run.reading) continue;
    run.lessons.irregular.add(file.absolute);
    const part = await openReader(run, plan.source, schema.uses.needed).read(file, delivery.id);
    if (!part || part.format === 'json') continue;
    const bound: BoundPart = { part, names: schema.bind(part.fields.map(({ header }) => header)) };
    const { raw, ...input } = inputOf(run, [bound], plan.source);
    const sql = `select r.* replace (i.id as _item) from (${raw.sql}) as r
      join (select id, line, unnest(range(${run.hasKey ? '1' : 'occurrences'})) from ${items} and _delivery = ${delivery.id}) as i on i.line = r._line`;
    const staged = await stage(run, { ...input, parts: undefined, raw: { ...raw, sql }, isRereading: true });
    await applyBatch(run, staged, {
      kind: 'pending',
      missing: schema.sourceColumns.map(({ name }) => name).filter((name) => !raw.columns.has(name)),
    });
  }
}
