import { Failure } from '../../failure';
import { number } from '../../words';
import { LONGEST_RECORD } from '../text';

/** By a document's root element. A sheet passes through memory, and the others stay there. */
const LARGEST = new Map([
  ['worksheet', { what: 'a sheet', megabytes: 2000 }],
  ['sst', { what: 'its shared texts', megabytes: 500 }],
]);
const LARGEST_OTHER = { what: 'its styles or its list of sheets', megabytes: 100 };
const DEEPEST = 100;

/** Follows one XML document of a workbook, and stops it before it fills the memory: zip packs it a thousandfold. */
export class XmlBounds {
  depth = 0;
  /** Of the open row or shared text, which is put together in memory. */
  private recordDepth = Infinity;
  /** The characters since a record, or an element outside any, last ended. */
  private unended = 0;

  /** `bytes` is the document's unpacked size as the zip states it, which `yauzl` holds it to. */
  constructor(
    private readonly path: string,
    private readonly bytes: number,
  ) {}

  opened(element: string): void {
    if (++this.depth === 1) this.refuseTooLarge(element);
    if (this.depth > DEEPEST) throw new Error(`its XML is nested deeper than the limit of ${DEEPEST}`);
    if (element === 'row' || element === 'si') this.recordDepth = Math.min(this.recordDepth, this.depth);
  }

  closed(): void {
    if (this.depth-- <= this.recordDepth) this.recordDepth = Infinity;
    this.ended();
  }

  /** An element has ended: also one that was read whole, and not by its tags. */
  ended(): void {
    if (this.recordDepth === Infinity) this.unended = 0;
  }

  passed(characters: number): void {
    this.unended += characters;
    if (this.unended <= LONGEST_RECORD) return;
    throw new Failure(
      `${this.path} has a row or a text longer than the limit of ${LONGEST_RECORD / 1e6} million characters.`,
    );
  }

  private refuseTooLarge(root: string): void {
    const { what, megabytes } = LARGEST.get(root) ?? LARGEST_OTHER;
    if (this.bytes <= megabytes * 1e6) return;
    throw new Failure(
      `${this.path} unpacks to more than the limit of ${number(megabytes)} MB for ${what}. Split it, or save it as CSV.`,
    );
  }
}
