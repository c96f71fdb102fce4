/**
 * The clock of a database that is a file, which is in UTC whatever the machine's zone. JavaScript's stops at the
 * millisecond, so this is the end of it.
 */
export function machineClock(): { utc: string; local: string } {
  const now = new Date().toISOString().replace('T', ' ').replace('Z', '999');
  return { utc: now, local: now };
}
