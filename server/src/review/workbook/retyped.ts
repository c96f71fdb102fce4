// A spreadsheet turns a text into a number or a date of its own accord, as when a cell is pasted or reformatted.
// These functions tell whether a cell's value could have come about so. They never make a value that is loaded.

/** `misread` is the text's other reading: day for month, or thousands for decimals. */
export type Likeness = 'same' | 'misread' | 'different';

export type Mark = '.' | ',';

/** A spreadsheet keeps this many digits of a number. */
export const DIGITS_KEPT = 15;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH = `(${MONTHS.join('|')})[a-z]*`;
const CLOCK = /(?:^|[T\s]+)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?$/i;
/** Such as `1-2`, `3/2024` and `MARCH1`, which a spreadsheet completes to a date. */
const PART_OF_A_DATE = new RegExp(String.raw`^(\d{1,4}[-/.]\d{1,4}|\d\d?[- ]?${MONTH}|${MONTH}[- ]?\d{1,4})$`, 'i');

/** `mark` is the decimal mark of the text's column. */
export function numberLikeness(value: number, text: string, mark: Mark): Likeness {
  const [usual, other] = [numberOf(text, mark), numberOf(text, mark === '.' ? ',' : '.')];
  // Excel cuts off the digits that it cannot keep, and LibreOffice rounds them.
  const isValue = (reading: number): boolean =>
    value === reading ||
    (text.replace(/^\D*0*|\D/g, '').length > DIGITS_KEPT &&
      Math.abs(value - reading) <= Math.abs(reading) * 10 ** (1 - DIGITS_KEPT));
  if (isValue(usual)) return 'same';
  if (!isValue(other)) return 'different';
  return Number.isNaN(usual) ? 'same' : 'misread';
}

function numberOf(text: string, mark: Mark): number {
  const bare = text.replace(/[\p{Sc}\s'\u2019]/gu, '').replace(/^\((.*)\)$|^(.*)-$/, '-$1$2');
  const digits = bare.replace(mark === '.' ? /,(?=\d{3}(?!\d))/g : /\.(?=\d{3}(?!\d))/g, '');
  const spelling = mark === '.' ? /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?%?$/i : /^[-+]?(\d+,?\d*|,\d+)(e[-+]?\d+)?%?$/i;
  return spelling.test(digits) ? Number(digits.replace(',', '.').replace('%', 'e-2')) : NaN;
}

/** `iso` is a date, a time or both. `isDayFirst` is how the text's column reads `01/02/2024`. */
export function momentLikeness(iso: string, text: string, isDayFirst: boolean): Likeness {
  const [typed, written] = [split(iso), split(text.trim())];
  if (PART_OF_A_DATE.test(text.trim())) return 'misread';
  // A cell keeps a time to the millisecond.
  if (Math.abs(typed.seconds - written.seconds) > 0.001) return 'different';
  if (typed.day === written.day) return 'same';
  const readings = daysOf(written.day, isDayFirst || written.day.includes('.'));
  const at = readings.findIndex((day) => typed.day.endsWith(day));
  return at < 0 ? 'different' : at === 0 ? 'same' : 'misread';
}

function split(text: string): { day: string; seconds: number } {
  const [clock = '', hour = 0, minute = 0, second = 0, half] = CLOCK.exec(text) ?? [];
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  return {
    day: text.slice(0, text.length - clock.length),
    seconds: hours * 3600 + Number(minute) * 60 + Number(second),
  };
}

/** The days that a text can mean, the likelier first, in ISO order. The year has as many digits as were written. */
function daysOf(text: string, isDayFirst: boolean): string[] {
  const parts = text.toLowerCase().match(/\d+|[a-z]+/g) ?? [];
  const [first = '', second = '', third = ''] = parts;
  if (parts.length !== 3) return [];
  const [dayFirst, monthFirst] = [dayOf(third, second, first), dayOf(third, first, second)];
  if (/^\d{4}$/.test(first)) return dayOf(first, second, third);
  return isDayFirst ? [...dayFirst, ...monthFirst] : [...monthFirst, ...dayFirst];
}

function dayOf(year: string, month: string, day: string): string[] {
  const place = /^\d/.test(month) ? Number(month) : MONTHS.indexOf(month.slice(0, 3)) + 1;
  const isReal = place >= 1 && place <= 12 && /^\d\d?$/.test(day) && /^(\d\d){1,2}$/.test(year);
  return isReal ? [`${year}-${String(place).padStart(2, '0')}-${day.padStart(2, '0')}`] : [];
}
