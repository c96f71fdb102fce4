import { matchName } from '../../analysis/names';
import { didYouMean } from '../../analysis/nearest';
import { Failure } from '../../failure';
import type { SourceFile } from '../../sources/files';
import type { BoundPart, RawRows } from '../../sources/rows';
import { familyOf, TEXT } from '../../sql/types';
import type { Column } from '../../warehouse/state';
import { isShown } from '../../warehouse/trapped';
import { code, listed } from '../../words';
import type { LoadRun } from '../load-run';

export function refuseLacking(lacking: string[], names: (string | undefined)[], file: SourceFile): void {
  const [first] = lacking;
  if (first === undefined) return;
  const present = names.filter((name) => name !== undefined);
  const nearest = didYouMean(first, present, `It has ${listed(present.map(code), 8)}.`);
  throw new Failure(
    `The load needs ${listed(lacking.map(code))}, which ${file.path} lacks.${nearest} For another header, write \`column ${first} from "Header"\`; if it may be absent, \`column ${first} optional\`.`,
  );
}

/** Adds a file's new columns to the schema, and tells what came and went. */
export function admitColumns(run: LoadRun, { part, names }: BoundPart): void {
  const { schema, deliveries } = run;
  const isFirst = schema.columns.length === 0;
  const came: Column[] = [];
  for (const [index, name] of names.entries()) {
    if (name === undefined) continue;
    const header = part.fields[index]?.header ?? '';
    if (run.plan.steps.some(({ kind, column }) => kind === 'computed' && matchName(column, [name]))) {
      throw new Failure(
        `${part.file.path} has a column \`${name}\`, which is also the name of a computed column. Rename that, or write a \`fix\` for the source's.`,
      );
    }
    const known = schema.columns.find((column) => column.name === name);
    if (known) Object.assign(known, { header: known.header ?? header, formula: undefined });
    else
      came.push(
        schema.add(name, {
          header: /[\p{L}\p{N}]/u.test(header) || matchName(name, schema.uses.named) ? header || name : '',
        }),
      );
  }
  for (const name of schema.uses.named) if (!schema.find(name)) schema.add(name, {});
  const named = came.filter(isShown);
  if (named.length > 0 && !isFirst && run.previous && !run.options.full) {
    run.notify(
      `${part.file.path} has ${named.length > 1 ? 'new columns' : 'a new column'}, now added to the table: ${listed(
        named.map(({ name }) => code(name)),
        10,
      )}.`,
    );
  }
  if (part.format === 'json') return;

  const delivery = deliveries.get(part.delivery);
  const before = [...deliveries.earlier, ...deliveries.added].findLast(
    (other) => other.role === 'rows' && other.columns,
  )?.columns;
  delivery.columns = names.filter((name) => name !== undefined);
  const present = new Set(delivery.columns);
  const missing = schema.sourceColumns.filter(({ name }) => !present.has(name));
  const went = missing.filter((column) => isShown(column) && before?.includes(column.name));
  const [[gone], [other]] = [went, named];
  if (gone) {
    const effect = run.takesSnapshots ? 'Its rows have no values there.' : 'Stored values are kept.';
    const offer = other
      ? ` If it is now called "${other.header}", write \`column ${gone.name} from "${other.header}"\`.`
      : '';
    run.notify(
      `${part.file.path} lacks ${listed(
        went.map(({ name }) => code(name)),
        10,
      )}. ${effect}${offer}`,
    );
  }
}

/** Gives a type to each column that the spec or the source gives one. */
export function declareTypes({ schema, lessons }: LoadRun, raw: RawRows): void {
  for (const column of schema.sourceColumns) {
    const keeps = raw.columns.get(column.name)?.keeps;
    const kept = keeps === TEXT && schema.roleOf(column) === 'date' ? undefined : keeps;
    if (column.type === 'FLOAT' && kept === 'DOUBLE') column.type = kept;
    column.type = schema.declaredType(column) ?? column.type ?? kept ?? lessons.types.get(column.name);
    if (kept && kept === column.type && ['float', 'moment', 'time'].includes(familyOf(kept)))
      column.habits.isTyped = true;
    if (lessons.types.has(column.name)) schema.unproven.add(column.name);
  }
}
