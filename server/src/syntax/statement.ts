import type { IToken } from 'chevrotain';
import { SPEC_LIMITS } from '../limits';
import { childrenOf, type Expression } from './expression';
import { StatementParser, type Reading } from './grammar/statements';
import { KEYWORDS } from './keywords';
import { retype, T, Text } from './tokens';
import { expressionsOf } from './tree';

/** Each keyword that is tried costs a reading of the whole clause. */
const MOST_TOKENS_PROBED = 1000;

let parser: StatementParser | undefined;

/** Reads one logical line; gives nothing where it is nested too deeply to work with. */
export function readStatement(tokens: IToken[]): Reading | undefined {
  try {
    const reading = (parser ??= new StatementParser()).read(tokens);
    return tokens.length > SPEC_LIMITS.depth / 2 && isTooDeep(expressionsOf(reading.body)) ? undefined : reading;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function isTooDeep(expressions: Expression[]): boolean {
  let level = expressions;
  for (let depth = 0; level.length > 0 && depth < SPEC_LIMITS.depth; depth++) level = level.flatMap(childrenOf);
  return level.length > 0;
}

/** Whether the grammar has a place for the token, whatever comes of the ones after it. */
export function takes(reading: Reading | undefined, token: IToken): reading is Reading {
  if (!reading || (reading.rest && reading.rest.startOffset <= token.startOffset)) return false;
  return !reading.gaps.some(({ found }) => found === token);
}

/** The keywords that could stand in the place of `word`, after `before`. Found by trying them all on the grammar. */
export function keywordsAfter(before: IToken[], word: IToken): string[] {
  if (before.length > MOST_TOKENS_PROBED) return [];
  // Some words are keywords only before a name, a bracket or a text.
  const followers = [T.zone, T['('], Text].map((type) => retype({ ...word, startOffset: word.startOffset + 1 }, type));
  return KEYWORDS.filter((keyword) => {
    const probe = retype({ ...word, image: keyword }, T[keyword]);
    return followers.some((follower) => {
      const reading = readStatement([...before, probe, follower]);
      return takes(reading, probe) && !reading.roles.has(probe);
    });
  });
}
