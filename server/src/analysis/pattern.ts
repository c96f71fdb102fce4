// prettier-ignore
export const MONTHS = [
  'january', 'february', 'march', 'april', 'may', 'june',
  'july', 'august', 'september', 'october', 'november', 'december',
];
const WORD_CODES: Record<string, string> = {
  b: MONTHS.map((month) => month.slice(0, 3)).join('|'),
  B: MONTHS.join('|'),
};
const FIXED_WIDTHS: Record<string, number> = { Y: 4, y: 2, j: 3 };

/** The parts of a date, by their code: `Y`, `m`, `d` and so on. */
export type DateParts = Record<string, string>;

/** A star, or the ways to read a stretch of a name, the likeliest first. */
type Step = '*' | { ways: RegExp[]; code?: string };

/**
 * One folder's or file's name in a pattern. `*`, `?` and `{…}` are special, and nothing else is.
 * As one regular expression, a pattern with a dozen stars could backtrack for years.
 */
export class NamePattern {
  private readonly steps: Step[];

  constructor(readonly text: string) {
    const joined = text.normalize('NFC').replaceAll('}{', '');
    this.steps = (joined.match(/\{[^{}]*\}|\*+|[^*{]{1,255}|\{/gu) ?? []).flatMap((piece): Step[] => {
      if (piece.startsWith('*')) return ['*'];
      if (piece.length > 1 && piece.startsWith('{')) return dateSteps(piece.slice(1, -1));
      return [stepOf([piece.split('?').map(exactly).join('.')])];
    });
  }

  get isPlain(): boolean {
    return !/[*?{]/.test(this.text);
  }

  /** A star takes as little as it can. */
  match(written: string): DateParts | undefined {
    const name = written.normalize('NFC');
    /** Each place that the steps so far can end at, with the likeliest reading that does. */
    let reached = new Map<number, DateParts>([[0, {}]]);
    for (const step of this.steps) {
      const next = new Map<number, DateParts>();
      for (const [start, parts] of reached) {
        if (step === '*') {
          for (let end = start; end <= name.length && !next.has(end); end++) next.set(end, parts);
          continue;
        }
        for (const way of step.ways) {
          way.lastIndex = start;
          if (!way.test(name) || next.has(way.lastIndex)) continue;
          next.set(way.lastIndex, step.code ? { ...parts, [step.code]: name.slice(start, way.lastIndex) } : parts);
        }
      }
      if (next.size === 0) return undefined;
      reached = next;
    }
    return reached.get(name.length);
  }
}

function dateSteps(format: string): Step[] {
  // A field may lack its leading zero only where something parts it from its neighbours.
  const unpadded = /%[^bB]%[^bB]/.test(format) ? [] : ['\\d'];
  return [...format.matchAll(/%(.)|[^]/gu)].map(([piece, code]) => {
    if (code === undefined) return stepOf([exactly(piece)]);
    const [words, width] = [WORD_CODES[code], FIXED_WIDTHS[code]];
    return stepOf(words ? [words] : width ? [`\\d{${width}}`] : ['\\d{2}', ...unpadded], code);
  });
}

function stepOf(sources: string[], code?: string): Step {
  return { ways: sources.map((source) => new RegExp(source, 'isuy')), code };
}

function exactly(text: string): string {
  return [...text].map((character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join('');
}

/** A date may run over several folders, as in `{%Y/%m}/a.csv`. */
export function splitPattern(pattern: string): string[] {
  const slashed = pattern.replaceAll('\\', '/');
  return slashed.replace(/\{[^{}]*\}/g, (date) => date.replaceAll('/', '}/{')).split('/');
}
