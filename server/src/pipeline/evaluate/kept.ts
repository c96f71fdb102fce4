import { allOf } from '../../sql/compose';
import { identifier } from '../../sql/quote';
import { TEXT } from '../../sql/types';
import { applyStep } from './steps';
import type { Value, Values } from './values';

/** Rules judge a row as it would be stored: with its key's stored values in the columns that its file lacks. */
export async function takeKeptValues(values: Values): Promise<void> {
  const { schema, kept } = values.setting;
  const read = values.originsOf(schema.plan.rules.map(({ when }) => when));
  if (!kept?.columns.some((name) => read.has(name))) return;
  const valueOf = (name: string): Value => values.byName.get(name) as Value;
  // The table has yet to follow a column that these rows widen.
  const stored = (name: string): string =>
    `try_cast(stored.${identifier(name)} as ${valueOf(name).column.type ?? TEXT})`;
  const isSameKey = allOf(schema.key.map(({ name }) => `${stored(name)} is not distinct from ${valueOf(name).sql}`));
  const outputs = kept.columns.map((name): [string, string] => {
    const [own, sql] = [valueOf(name), values.newName(`${name} kept`)];
    values.byName.set(name, { ...own, sql });
    return [sql, `if(stored._row is null, ${own.sql}, ${stored(name)})`];
  });
  const inputs = [...schema.key.map(({ name }) => name), ...kept.columns, '_row'].map(identifier).join(', ');
  values.layers.add(outputs, `left join (select ${inputs} from ${kept.table.sql}) as stored on ${isSameKey}`);
  for (const step of kept.steps) await applyStep(values, step);
}
