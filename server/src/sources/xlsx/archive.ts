import type { SaxesTagPlain } from 'saxes';
import type { Entry, ZipFile } from 'yauzl';
import type { SourceFile } from '../files';
import { XmlBounds } from './bounds';
import { PLAIN_ELEMENT, replay } from './plain';

/** Hears of an XML document's elements, named without their prefixes. */
export interface XmlListener {
  open?: (name: string, attributes: Record<string, string | undefined>) => void;
  text?: (text: string) => void;
  close?: (name: string) => void;
  /** Asked between pieces. */
  isDone?: () => boolean;
}

/** The zip file of XML documents that a workbook is. */
export class Archive {
  private constructor(
    private readonly file: Pick<SourceFile, 'path'>,
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
  ) {}

  static async open(file: Pick<SourceFile, 'absolute' | 'path'>): Promise<Archive> {
    const { openPromise } = await import('yauzl');
    const zip = await openPromise(file.absolute, { autoClose: false });
    const entries = new Map<string, Entry>();
    try {
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
    } catch (error) {
      zip.close();
      throw error;
    }
    return new Archive(file, zip, entries);
  }

  async parse(path: string, listener: XmlListener): Promise<void> {
    const { open, text, close, isDone } = listener;
    const entry = this.entries.get(path.toLowerCase());
    if (!entry) throw new Error(`it has no ${path}`);
    const bounds = new XmlBounds(this.file.path, entry.uncompressedSize);
    const parser = new (await import('saxes')).SaxesParser({ position: false, xmlns: false });
    const local = ({ name }: SaxesTagPlain): string => name.slice(name.indexOf(':') + 1);
    let [written, tagEnd] = [0, 0];
    parser.on('opentag', (tag) => {
      tagEnd = parser.position;
      bounds.opened(local(tag));
      open?.(local(tag), tag.attributes);
    });
    parser.on('closetag', (tag) => {
      tagEnd = parser.position;
      bounds.closed();
      close?.(local(tag));
    });
    if (text) for (const event of ['text', 'cdata'] as const) parser.on(event, text);
    const write = (xml: string): void => {
      if (xml !== '') parser.write(xml);
      written += xml.length;
    };
    const stream = (await this.zip.openReadStreamPromise(entry)).setEncoding('utf8');
    for await (const piece of stream as AsyncIterable<string>) {
      let start = 0;
      for (const match of piece.matchAll(PLAIN_ELEMENT)) {
        write(piece.slice(start, match.index));
        // Only right after a tag is it certain to be an element, and not part of a comment, say.
        if (bounds.depth > 0 && tagEnd === written) {
          replay(match, listener);
          bounds.ended();
        } else {
          write(match[0]);
        }
        start = match.index + match[0].length;
      }
      write(piece.slice(start));
      if (isDone?.()) return;
      bounds.passed(piece.length);
    }
    parser.close();
  }

  close(): void {
    this.zip.close();
  }
}
