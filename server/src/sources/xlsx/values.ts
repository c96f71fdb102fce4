/** What a cell's number format says about the number in it. `width` is for `00000`, which shows 501 as 00501. */
export type CellStyle = { kind: 'date' | 'datetime' | 'time' | 'duration' } | { kind: 'number'; width: number };

const DAY_MILLISECONDS = 86_400_000;
const LAST_SERIAL = 2_958_466;

/** The formats that every workbook has by number alone (ECMA-376, 18.8.30), East Asian ones included. */
function builtInCode(id: number): string {
  if (id === 22) return 'd h';
  if (id === 46) return '[h]';
  if ((id >= 18 && id <= 21) || id === 32 || id === 33 || id === 45 || id === 47) return 'h';
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? 'd' : '';
}

export function styleOf(id: number, code = builtInCode(id)): CellStyle {
  if (/\[(h+|m+|s+)\]/i.test(code)) return { kind: 'duration' };
  const letters = code.replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|general|am\/pm/gi, '');
  const [hasDay, hasClock] = [/[dy]|mmm/i.test(letters), /[hs]/i.test(letters)];
  if (hasDay || hasClock) return { kind: hasClock ? (hasDay ? 'datetime' : 'time') : 'date' };
  return { kind: 'number', width: /^0+$/.test(code) ? code.length : 0 };
}

/** A numeric cell as text. `stored` is its text in the file. */
export function numberCell(stored: string, style: CellStyle | undefined, is1904: boolean, decimal: '.' | ','): string {
  const value = Number(stored);
  if (style && style.kind !== 'number' && value >= 0 && value < LAST_SERIAL)
    return momentCell(value, style.kind, is1904);
  // Whole numbers keep every digit, even beyond what a double holds.
  if (/^-?\d+$/.test(stored))
    return style?.kind === 'number' && value >= 0 ? stored.padStart(style.width, '0') : stored;
  if (!Number.isFinite(value)) return stored;
  // A spreadsheet works to 15 digits: 0.30000000000000004 is the 0.3 that it shows, but a third keeps all that is there.
  const shown = stored.length > 15 ? Number(value.toPrecision(15)) : value;
  const isNoise = shown !== value && shown === Number(value.toPrecision(13)) && Math.abs(value) < 1e13;
  return String(isNoise ? shown : value).replace('.', decimal);
}

function momentCell(serial: number, kind: string, is1904: boolean): string {
  const total = Math.round(serial * DAY_MILLISECONDS);
  const [days, rest] = [Math.floor(total / DAY_MILLISECONDS), total % DAY_MILLISECONDS];
  if (kind === 'duration') return clockOf(total);
  const clock = clockOf(rest);
  if (days === 0 && (kind === 'time' || !is1904)) return clock;
  // The 1900 calendar has a 29 February that never was.
  const epoch = is1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, days < 60 ? 31 : 30);
  const date = new Date(epoch + days * DAY_MILLISECONDS);
  const day = !is1904 && days === 60 ? '1900-02-29' : dayOf(date);
  return kind === 'date' && rest === 0 ? day : `${day} ${clock}`;
}

// `toISOString` is several times slower than these two.
function dayOf(date: Date): string {
  return `${date.getUTCFullYear()}-${padded(date.getUTCMonth() + 1)}-${padded(date.getUTCDate())}`;
}

function clockOf(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const fraction = milliseconds % 1000 === 0 ? '' : `.${padded(milliseconds % 1000, 3)}`;
  return `${padded(Math.floor(seconds / 3600))}:${padded(Math.floor(seconds / 60) % 60)}:${padded(seconds % 60)}${fraction}`;
}

function padded(value: number, digits = 2): string {
  return String(value).padStart(digits, '0');
}
