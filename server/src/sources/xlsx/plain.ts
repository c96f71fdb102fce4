import type { XmlListener } from './archive';

/** Characters that XML takes as they stand. */
const TEXT = String.raw`([^<>&\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\ufffe\uffff]*)`;
const RUN = `<t( xml:space="preserve")?>${TEXT}</t>`;
const CELL = String.raw`<c r="(\w+)"(?: s="(\d+)")?(?: t="(\w+)")?(?:/>|>(?:<v>${TEXT}</v>|<is>${RUN}</is>)</c>)`;

/** A cell or a shared text as nearly all are written: well-formed, and with nothing to unescape. */
export const PLAIN_ELEMENT = new RegExp(`${CELL}|<si>${RUN}</si>`, 'g');

const NO_ATTRIBUTES = {};
const PRESERVED = { 'xml:space': 'preserve' };

/** Tells a listener what the XML parser would of a `PLAIN_ELEMENT`, in a fraction of the time. */
export function replay(match: RegExpExecArray, listener: XmlListener): void {
  const [, r, s, t, value, inlineSpace, inline, sharedSpace, shared] = match;
  if (shared !== undefined) return replayRun('si', sharedSpace, shared, listener);
  listener.open?.('c', { r, s, t });
  if (value !== undefined) replayText('v', NO_ATTRIBUTES, value, listener);
  if (inline !== undefined) replayRun('is', inlineSpace, inline, listener);
  listener.close?.('c');
}

function replayRun(around: string, space: string | undefined, text: string, listener: XmlListener): void {
  listener.open?.(around, NO_ATTRIBUTES);
  replayText('t', space ? PRESERVED : NO_ATTRIBUTES, text, listener);
  listener.close?.(around);
}

function replayText(element: string, attributes: Record<string, string>, text: string, listener: XmlListener): void {
  listener.open?.(element, attributes);
  if (text !== '') listener.text?.(text);
  listener.close?.(element);
}
