import { literal } from './quote';

export function anyOf(conditions: readonly string[]): string {
  const real = conditions.filter((condition) => condition !== 'false');
  return real.length === 0 ? 'false' : `(${real.join(' or ')})`;
}

export function allOf(conditions: readonly string[]): string {
  const real = conditions.filter((condition) => condition !== 'true');
  return real.length === 0 ? 'true' : `(${real.join(' and ')})`;
}

/** Whether rows `a` and `b` have the same values in these quoted columns. Empty equals empty. */
export function sameIn(a: string, b: string, columns: readonly string[]): string {
  return allOf(columns.map((column) => `${a}.${column} is not distinct from ${b}.${column}`));
}

/** DuckDB tries a list's values one by one, so ids that follow one another become a range. */
export function oneOf(sql: string, values: readonly (string | number)[]): string {
  const [first] = values;
  if (values.length > 1 && typeof first === 'number' && values.every((value, index) => value === first + index))
    return `(${sql} between ${first} and ${values.at(-1)})`;
  return values.length === 0 ? 'false' : `${sql} in (${values.map(literal).join(', ')})`;
}

/** Names a value so that it is worked out once: DuckDB shares no subexpression. */
export function letting(name: string, value: string, body: (name: string) => string): string {
  return `list_transform([${value}], lambda ${name}: ${body(name)})[1]`;
}

export function matches(text: string, pattern: string): string {
  return `regexp_full_match(${text}, ${literal(pattern)})`;
}

/** Looks a value up by an id. The ids are close together, so a list does it without a join, which could reorder rows. */
export function lookUp(id: string, entries: readonly (readonly [id: number, sql: string])[]): string {
  const values = new Map(entries);
  if (values.size <= 1) return entries[0]?.[1] ?? 'null';
  const ids = [...values.keys()].sort((a, b) => a - b);
  const first = ids[0] ?? 0;
  const list = Array.from({ length: (ids.at(-1) ?? 0) - first + 1 }, (_, index) => values.get(first + index) ?? 'null');
  return `[${list.join(', ')}][${id} - ${first - 1}]`;
}

/** A query built up from projections, each of which can read all the ones before it. */
export class Layers {
  private readonly layers: { columns: string; join: string }[] = [];

  /** The rows come out in `any` order, in the `same` as they went in, or by `_line`. The last two can cost a sort. */
  constructor(
    private readonly base: string,
    private readonly order: 'any' | 'same' | '_line' = 'any',
  ) {}

  /** `columns` are quoted names with their SQL. */
  add(columns: readonly (readonly [name: string, sql: string])[], join = ''): void {
    if (columns.length > 0)
      this.layers.push({ columns: columns.map(([name, sql]) => `${sql} as ${name}`).join(',\n    '), join });
  }

  select(columns: readonly string[]): string {
    const isShuffled = this.order === 'same' && this.layers.some(({ join }) => join);
    const order = isShuffled ? ' order by _arrival' : this.order === '_line' ? ' order by _line' : '';
    const base = isShuffled ? `select *, row_number() over () as _arrival from (${this.base})` : this.base;
    const steps = this.layers.map(
      ({ columns, join }, index) =>
        `step${index + 1} as (select step${index}.*,\n    ${columns}\n  from step${index} ${join})`,
    );
    return `with ${[`step0 as (${base})`, ...steps].join(',\n')}\nselect ${columns.join(',\n  ')}\nfrom step${steps.length}${order}`;
  }
}

/**
 * The same rows, for an insert of less than a row group. Several threads would each gather theirs and then copy them
 * again, and a limit in percent keeps DuckDB to a single thread.
 */
export function serially(select: string): string {
  return `${select} limit 100%`;
}
