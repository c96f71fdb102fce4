// How a value looks in a cell, and the way back. Spreadsheets drop or alter what they cannot show, so none of that is
// ever put in: an untouched cell then reads back as exactly `shown(value)`, whichever program saved it.
import { number } from '../../words';

/** Excel's limits for one cell. */
const MOST_CHARACTERS = 32_767;
const MOST_LINE_FEEDS = 253;

const KEPT_OF_LONG_TEXT = 32_000;
const CUT = / \[\u2026 and [\d,]+ more characters, which a cell cannot hold\]/;

/** Unicode has a picture for each ASCII control character, such as ␉ for a tab. */
const FIRST_PICTURE = 0x2400;
const PICTURES = /[\u2400-\u241f]|\u2039U\+[\da-f]+\u203a/g;
/** The `_` is one that LibreOffice loses, in `_x005F_` and in `_x0041_x0042_`, however it is escaped. */
const UNSHOWABLE = /[\p{Cc}\p{Noncharacter_Code_Point}\ufffd]|_(?=x0*5[fF]_|x[\da-fA-F]{1,4}_x[\da-fA-F]{1,4}_)/gu;

export function shown(value: string): string {
  const visible = value.search(UNSHOWABLE) < 0 ? value : withPictures(value);
  if (visible.length <= MOST_CHARACTERS) return visible;
  const kept = visible.slice(0, KEPT_OF_LONG_TEXT).replace(/[\ud800-\udbff]$/, '');
  return `${kept} [… and ${number(visible.length - kept.length)} more characters, which a cell cannot hold]`;
}

function withPictures(value: string): string {
  const keepsLines = value.split('\n').length - 1 <= MOST_LINE_FEEDS;
  return (keepsLines ? value.replaceAll('\r\n', '\n') : value).replace(UNSHOWABLE, (character) =>
    character === '\n' && keepsLines ? character : pictureOf(character),
  );
}

function pictureOf(character: string): string {
  const point = character.codePointAt(0) ?? 0;
  return point < 0x20 ? String.fromCharCode(FIRST_PICTURE + point) : `‹U+${point.toString(16).padStart(4, '0')}›`;
}

/** Whether a cell holds only the start of a long text. */
export function isCut(text: string): boolean {
  return CUT.test(text);
}

/** The value that an edited cell stands for: what `shown` did to `original` is undone in what is left of it. */
export function restored(text: string, original: string): string {
  const hidden = new Map((original.match(UNSHOWABLE) ?? []).map((character) => [pictureOf(character), character]));
  const lines = original.includes('\r\n') && !/(?<!\r)\n/.test(original) ? text.replaceAll('\n', '\r\n') : text;
  const back = (picture: string): string => (original.includes(picture) ? picture : (hidden.get(picture) ?? picture));
  return lines.replace(PICTURES, back);
}
