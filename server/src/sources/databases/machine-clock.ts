/** The clock of a database that is a file. JavaScript's stops at the millisecond, so this is the end of it. */
export function machineClock(): { utc: string; local: string } {
  const utc = new Date();
  const local = new Date(utc.getTime() - utc.getTimezoneOffset() * 60_000);
  const printed = (moment: Date): string => moment.toISOString().replace('T', ' ').replace('Z', '999');
  return { utc: printed(utc), local: printed(local) };
}
