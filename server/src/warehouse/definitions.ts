import { identifier } from '../sql/quote';

/** Loadspec's own columns that have long runs of one value, or of none. Untold, DuckDB would try every way to compress them. */
const REPEATING = ['_run', '_until', '_delivery', '_hash'];

/** The columns of a new table in the warehouse, for `create table`. */
export function definitionsOf(columns: { name: string; type: string }[], uncompressed: string[] = []): string {
  return columns
    .map(({ name, type }) => {
      const compression = uncompressed.includes(name) ? 'uncompressed' : REPEATING.includes(name) ? 'rle' : 'auto';
      return `${identifier(name)} ${type}${compression === 'auto' ? '' : ` using compression ${compression}`}`;
    })
    .join(', ');
}
