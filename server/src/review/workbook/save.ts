import fs from 'node:fs';
import path from 'node:path';
import { plainly } from '../../warehouse/machine';
import { placeAsNew, withDraft } from '../../warehouse/scratch';

/**
 * Saves a new file at `wanted`, or else with `_2`, `_3` and so on after its name, and gives its path.
 * No file is overwritten, and none is ever seen half written.
 */
export function saveAsNew(wanted: string, bytes: Buffer): Promise<string> {
  const { dir, name, ext } = path.parse(wanted);
  return withDraft(wanted, async (draft) => {
    await fs.promises.writeFile(draft, bytes, { flush: true });
    for (let copy = 1; ; copy++) {
      const file = copy === 1 ? wanted : path.join(dir, `${name}_${copy}${ext}`);
      if (placeAsNew(draft, file)) return file;
    }
  }).catch((error: unknown) => {
    throw plainly(error, wanted);
  });
}
