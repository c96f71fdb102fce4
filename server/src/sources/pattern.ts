import { type DateParts, MONTHS } from '../analysis/pattern';

export { type DateParts, NamePattern, splitPattern } from '../analysis/pattern';

export function hasTimeOfDay(pattern: string): boolean {
  return /\{[^}]*%[HMS]/.test(pattern);
}

/** `2024-01-31 00:00:00`, or nothing where the parts are no date. */
export function dateOf(parts: DateParts): string | undefined {
  const part = (code: string, otherwise: number): number =>
    parts[code] === undefined ? otherwise : Number(parts[code]);
  const shortYear = part('y', 70);
  const monthName = (parts.b ?? parts.B)?.toLowerCase();
  const year = part('Y', shortYear + (shortYear < 69 ? 2000 : 1900));
  const month = monthName ? MONTHS.findIndex((name) => name.startsWith(monthName)) + 1 : part('m', 1);
  const clock = [part('H', 0), part('M', 0), part('S', 0)] as const;
  const date = new Date(Date.UTC(year, month - 1, part('j', part('d', 1)), ...clock));
  // `Date` carries 31 February over into March.
  const isExact =
    date.getUTCFullYear() === year &&
    (parts.j !== undefined || date.getUTCMonth() === month - 1) &&
    clock.join() === [date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds()].join();
  return isExact ? date.toISOString().slice(0, 19).replace('T', ' ') : undefined;
}
