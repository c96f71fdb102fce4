import { distance } from 'fastest-levenshtein';

const NAMES_SHOWN = 12;
/** Comparing two names takes the product of their lengths. */
const LONGEST_SLIP = 200;

/** The candidate that `name` is most likely a slip for, if any is close enough to be worth offering. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > LONGEST_SLIP) return undefined;
  const typed = name.toLowerCase();
  let nearest: string | undefined;
  let least = Math.max(1, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - typed.length) >= least) continue;
    const slips = slipsBetween(typed, candidate.toLowerCase());
    if (slips < least) [nearest, least] = [candidate, slips];
  }
  return nearest;
}

/** The end of a message: the nearest name where there is one, and otherwise `fallback`. */
export function didYouMean(name: string, candidates: Iterable<string>, fallback = ''): string {
  const nearest = nearestName(name, candidates);
  if (nearest !== undefined && nearest !== name) return ` Did you mean \`${nearest}\`?`;
  return fallback && ` ${fallback}`;
}

/** What to say where no name is near: the first few that there are. */
export function listing(names: string[]): string {
  if (names.length === 0) return '';
  return `It has ${names.slice(0, NAMES_SHOWN).join(', ')}${names.length > NAMES_SHOWN ? ' and more' : ''}.`;
}

function slipsBetween(typed: string, candidate: string): number {
  const edits = distance(typed, candidate);
  // Two letters that changed places are one slip, though they take two edits.
  if (edits === 2 && [...typed].sort().join('') === [...candidate].sort().join('')) return 1;
  // Nothing is left of a name that has to be replaced whole.
  return edits >= Math.max(typed.length, candidate.length) ? Infinity : edits;
}
