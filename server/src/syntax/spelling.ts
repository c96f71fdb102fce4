import { RESERVED_WORDS } from './keywords';

/** Words that one clause or another would take for a keyword. */
const NEEDS_QUOTES = new Set([...RESERVED_WORDS, 'optional', 'others', 'to', 'interval', 'message']);

/** Any name of one line, as a spec writes it. */
export function spelled(name: string): string {
  const isBare = /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(name) && !NEEDS_QUOTES.has(name.toLowerCase());
  return isBare ? name : doubleQuoted(name);
}

export function doubleQuoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
