import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../failure';
import type { PreviewFile } from '../operations/browse';
import type { RunReport } from '../protocol';

/** The rows that each load's latest dry run would trap. They are kept in temporary files until the server ends. */
export class Previews {
  private readonly files = new Map<string, PreviewFile>();
  /** By spec. */
  private readonly folders = new Map<string, string>();

  constructor() {
    process.once('exit', () => {
      for (const folder of this.folders.values()) rmSync(folder, { recursive: true, force: true });
    });
  }

  /** `dryRun` is given the folder to leave the rows in. */
  async make(uri: string, dryRun: (folder: string) => Promise<RunReport>): Promise<RunReport> {
    const folder = this.folderFor(uri);
    const report = await dryRun(folder);
    for (const { name, preview } of report.loads) {
      const path = join(folder, `${encodeURIComponent(name)}.parquet`);
      if (preview) this.files.set(JSON.stringify([uri, name]), { path, columns: preview.columns });
      else this.files.delete(JSON.stringify([uri, name]));
    }
    return report;
  }

  of(uri: string, load: string): PreviewFile {
    const file = this.files.get(JSON.stringify([uri, load]));
    if (file && existsSync(file.path)) return file;
    throw new Failure(`There is no preview of \`${load}\` now. Preview Trapped Rows makes one.`);
  }

  private folderFor(uri: string): string {
    const known = this.folders.get(uri);
    const folder = known && existsSync(known) ? known : mkdtempSync(join(tmpdir(), `loadspec-scratch-${process.pid}-`));
    this.folders.set(uri, folder);
    return folder;
  }
}
