import { readCsv, script, spec } from './claims.mjs';
import { SPEC } from './folder.mjs';

/**
 * A case that loads CSV files one after another, beside the hand-written script. `steps` names a query for each file.
 * `job` describes the load to both; its `read` is the script's reader, and `written` the options that write the files.
 */
export function scripted(name, job, steps) {
  const { share, columns, written, read = (file) => readCsv(file, columns) } = job;
  const measure = (folder, rows) => {
    folder.write(SPEC, spec({ ...job, columns: job.declared ?? columns }));
    const lines = Object.entries(steps).map(([step, query], index) => {
      const file = `in_${index}.csv`;
      folder.deliver(file, query(rows), written);
      const baseline = folder.sql(script(job, read(file), index === 0));
      return { step, own: folder.run(), baseline, versus: 'the script' };
    });
    folder.expectSame(undefined, undefined, columns);
    return lines;
  };
  return { name, share, measure };
}
