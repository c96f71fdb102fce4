import type { Span } from '../syntax/expression';
import type { Entity, Names } from './names';

export interface Colour extends Span {
  kind: Entity['kind'] | 'computed' | 'built-in';
  declares: boolean;
}

/** What a grammar cannot see: which names are links, loads of this spec, and computed or built-in columns. */
export function coloursOf({ occurrences }: Names): Colour[] {
  return occurrences
    .filter(
      ({ entity, side, form }) => side !== 'other' && form !== 'header' && (entity.load ?? entity.kind !== 'load'),
    )
    .map(({ start, end, entity, declares = false }) => ({ start, end, kind: kindOf(entity), declares }));
}

function kindOf({ kind, name, load }: Entity): Colour['kind'] {
  const origin = kind === 'column' ? load?.find(name)?.kind : undefined;
  return origin === 'computed' ? origin : origin === 'file' ? 'built-in' : kind;
}
