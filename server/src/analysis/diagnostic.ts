import type { Span } from '../syntax/expression';
import { didYouMean, nearestName } from './nearest';

export interface Diagnostic extends Span {
  code: string;
  severity: 'error' | 'warning';
  message: string;
  /** Where it is about a name that is likely a slip for another. */
  slip?: { typed: string; meant: string };
  /** What would mend it, in the place of the text that it marks. */
  replacement?: string;
}

export function error(code: string, { start, end }: Span, message: string): Diagnostic {
  return { code, severity: 'error', message, start, end };
}

export function warning(code: string, at: Span, message: string): Diagnostic {
  return { ...error(code, at, message), severity: 'warning' };
}

export function withFix(diagnostic: Diagnostic, replacement: string): Diagnostic {
  return { ...diagnostic, replacement };
}

/** Ends the message with the nearest name where there is one, and otherwise with `fallback`. */
export function withNearest(
  diagnostic: Diagnostic,
  typed: string,
  candidates: readonly string[],
  fallback = '',
): Diagnostic {
  const meant = nearestName(typed, candidates);
  const message = diagnostic.message + didYouMean(typed, meant === undefined ? [] : [meant], fallback);
  return meant === undefined || meant === typed
    ? { ...diagnostic, message }
    : { ...diagnostic, message, slip: { typed, meant } };
}

/** The items whose key an earlier item has too. Items with no key are never repeats. */
export function repeatsIn<Item>(items: Item[], keyOf: (item: Item) => string | undefined): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const key = keyOf(item);
    return key !== undefined && seen.size === seen.add(key).size;
  });
}
