import { refuseTooWide } from '../../limits';
import { CellScan } from '../cells';
import type { SourceFile } from '../files';
import type { Field, FormatReader, Part, ReadingContext } from '../part';
import { TextWindow } from '../text';
import { findRows } from './rows';
import { RowShape } from './shape';
import { compacted, isNested, visitMembers } from './slices';

/** A field's place in the transcript. Strings go in one slot and all else in another, so that `"1"` and `1` stay apart. */
interface Slots {
  header: string;
  text: string;
  other: string;
  /** What stands before a value of each kind in the transcript. Another value's includes its opening quote. */
  beforeText: string;
  beforeOther: string;
  /** The last row that had it. */
  row: number;
  /** The last file with a valid row that had it, and that had it nested. */
  seenIn: number;
  nestedIn: number;
}

export class JsonReader implements FormatReader {
  private readonly scan: CellScan;
  /** By the key as it is written, and by what that means. */
  private readonly byKey = new Map<string, Slots>();
  private readonly byHeader = new Map<string, Slots>();
  private readonly shape = new RowShape();
  /** Those of the shape's keys. */
  private shapeSlots: Slots[] = [];
  private rows = 0;
  private files = 0;
  /** Of the file that is being read, in the order in which they came. */
  private seen: Slots[] = [];

  constructor(private readonly context: ReadingContext) {
    this.scan = new CellScan(context.scratch);
  }

  async read(file: SourceFile, delivery: number): Promise<Part | undefined> {
    const { source, rowLimit = Infinity } = this.context;
    this.files++;
    this.seen = [];
    const lastRow = this.rows + rowLimit;
    const window = new TextWindow(file, source.encoding);
    try {
      await findRows(window, file, source.at, (line, text) => {
        const members = this.transcribe(text, file);
        refuseTooWide(file.path, this.byHeader.size);
        if (members === undefined) this.scan.aside(delivery, line, 'malformed', text);
        else this.scan.row(delivery, line, members);
        return this.rows < lastRow;
      });
    } finally {
      await window.close();
    }
    const fields = this.seen.map((slots): Field => {
      const { header, text, other } = slots;
      const keeps = slots.nestedIn === this.files ? 'JSON' : undefined;
      return {
        header,
        sql: `coalesce(${text}, ${other})`,
        asJson: `coalesce(to_json(${text})::varchar, ${other})`,
        keeps,
      };
    });
    return { file, delivery, format: 'json', fields, scan: this.scan };
  }

  /** Nothing for a row that is not a valid object, or has a key twice. Such a row brings no columns. */
  private transcribe(text: string, file: SourceFile): string | undefined {
    this.rows++;
    const shaped = this.shape.valuesOf(text);
    if (shaped) return this.membersOf(this.shapeSlots, shaped);
    const [keys, values]: [string[], string[]] = [[], []];
    const end = visitMembers(text, 0, (key, value) => {
      refuseTooWide(file.path, keys.push(key));
      values.push(value);
    });
    const members = end === text.length ? this.membersOf(this.slotsOf(keys), values) : undefined;
    if (members !== undefined && this.shape.learn(keys, values)) this.shapeSlots = this.slotsOf(this.shape.keys);
    return members;
  }

  /** A row lacks the fields that have no value. */
  private membersOf(fields: Slots[], values: (string | undefined)[]): string | undefined {
    let members = '';
    let hasNews = false;
    for (let index = 0; index < fields.length; index++) {
      const slots = fields[index];
      const value = values[index];
      if (!slots || value === undefined) continue;
      if (slots.row === this.rows) return undefined;
      slots.row = this.rows;
      hasNews ||= slots.seenIn !== this.files;
      if (value[0] === '"') {
        members += slots.beforeText + value;
      } else if (isNested(value)) {
        const compact = compacted(value);
        if (compact === undefined) return undefined;
        members += slots.beforeOther + JSON.stringify(compact).slice(1);
        hasNews ||= slots.nestedIn !== this.files;
      } else if (value !== 'null') {
        // Under `decimal ','` a point would part thousands.
        members += `${slots.beforeOther}${this.context.source.decimal === ',' ? value.replace('.', ',') : value}"`;
      }
    }
    if (hasNews) this.admit(fields, values);
    return members;
  }

  private admit(fields: Slots[], values: (string | undefined)[]): void {
    for (const [index, slots] of fields.entries()) {
      const value = values[index];
      if (value === undefined) continue;
      if (slots.seenIn !== this.files) this.seen.push(slots);
      slots.seenIn = this.files;
      if (isNested(value)) slots.nestedIn = this.files;
    }
  }

  private slotsOf(keys: string[]): Slots[] {
    return keys.map((key) => this.byKey.get(key) ?? this.register(key));
  }

  private register(key: string): Slots {
    const header = JSON.parse(key) as string;
    const slots = this.byHeader.get(header) ?? this.newSlots(header);
    this.byHeader.set(header, slots);
    this.byKey.set(key, slots);
    return slots;
  }

  private newSlots(header: string): Slots {
    const [text, other] = [this.scan.slot(`t${this.byHeader.size}`), this.scan.slot(`o${this.byHeader.size}`)];
    const before = { beforeText: `,"${text}":`, beforeOther: `,"${other}":"` };
    return { header, text, other, ...before, row: 0, seenIn: 0, nestedIn: 0 };
  }
}
