import { harmless } from '../words';

const LONGEST_VALUE = 60;

/** A user's text, in Markdown that shows it as it is: no markup, no link, no line break. */
export function plainMarkdown(text: string): string {
  return harmless(oneLine(text)).replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

/** A value on one short line. */
export function shortened(value: string): string {
  const line = oneLine(value);
  return line.length > LONGEST_VALUE ? `${line.slice(0, LONGEST_VALUE).replace(/\p{Cs}$/u, '')}…` : line;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, (space) => (/[\r\n]/.test(space) ? ' ' : space));
}

export function valueMarkdown(value: string | null): string {
  return value === null ? '*empty*' : plainMarkdown(shortened(value));
}

/** The cells are Markdown already. A hover's table has no padding of its own. */
export function tableMarkdown(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join('&nbsp;&nbsp;| ')} |`;
  return [line(header), `|${':--|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** To the minute, from ISO 8601 in UTC. */
export function momentMarkdown(moment: string): string {
  return `${moment.slice(0, 16).replace('T', ' ')} UTC`;
}
