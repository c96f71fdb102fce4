// The child process in which DuckDB runs for the editor. It can crash, or be killed, and editing goes on.

import { rmSync } from 'node:fs';
import { Failure, messageOf } from '../failure';
import {
  listTables,
  outlineItems,
  readChanges,
  readChangesOutline,
  readItems,
  readStoredRow,
  readTable,
  readTableColumns,
} from '../operations/browse';
import { fetchCatalog } from '../operations/connections';
import { describeSources, listSheets } from '../operations/describe';
import { draftSpec } from '../operations/draft';
import { explainSpec } from '../operations/explain';
import { profileSource } from '../operations/profile';
import { reconcileSpec } from '../operations/reconcile';
import { readResults, readRunsOfLoad, readTrappedRows } from '../operations/results';
import { decide, tryCorrections } from '../operations/review';
import { runSpec } from '../operations/run';
import { sampleLoad } from '../operations/sample';
import { undoRun } from '../operations/undo';
import { exportWorkbook, importWorkbook } from '../operations/workbooks';
import type { Job, Jobs, Reply } from './messages';

const OPERATIONS: { [Name in keyof Jobs]: (job: Job<Name>) => Promise<Jobs[Name]['result']> } = {
  run: ({ spec, argument }) => runSpec(spec, argument, (progress) => reply({ kind: 'progress', progress })),
  draft: ({ argument }) => draftSpec(argument),
  profile: ({ spec, argument }) => profileSource(spec, argument),
  describe: ({ spec }) => describeSources(spec),
  explain: ({ spec, argument }) => explainSpec(spec, argument),
  catalog: ({ spec, argument }) => fetchCatalog(spec, argument),
  sheets: ({ spec, argument }) => listSheets(spec, argument),
  sample: ({ spec, argument }) => sampleLoad(spec, argument),
  results: ({ spec }) => readResults(spec),
  runs: ({ spec, argument }) => readRunsOfLoad(spec, argument),
  changesOutline: ({ spec, argument }) => readChangesOutline(spec, argument),
  changes: ({ spec, argument }) => readChanges(spec, argument),
  reconcile: ({ spec, argument }) => reconcileSpec(spec, argument),
  undo: ({ spec, argument }) => undoRun(spec, argument),
  trappedRows: ({ spec, argument }) => readTrappedRows(spec, argument),
  outline: ({ spec, argument }) => outlineItems(spec, argument),
  items: ({ spec, argument }) => readItems(spec, argument),
  storedRow: ({ spec, argument }) => readStoredRow(spec, argument),
  tables: ({ spec }) => listTables(spec),
  tableColumns: ({ spec, argument }) => readTableColumns(spec, argument),
  tableRows: ({ spec, argument }) => readTable(spec, argument),
  try: ({ spec, argument }) => tryCorrections(spec, argument),
  decide: ({ spec, argument }) => decide(spec, argument),
  export: ({ spec, argument }) => exportWorkbook(spec, argument),
  import: ({ spec, argument }) => importWorkbook(spec, argument),
};

function reply(message: Reply): void {
  if (process.connected) process.send?.(message);
}

async function perform<Name extends keyof Jobs>(job: Job<Name>): Promise<void> {
  try {
    reply({ kind: 'done', result: await OPERATIONS[job.name](job) });
  } catch (error) {
    if (!(error instanceof Failure)) console.error(error);
    reply({ kind: 'failed', message: messageOf(error) });
  }
}

process.on('message', (job: Job) => void perform(job));
// With the editor gone, nobody could cancel a run, or remove the folder that it gave us for temporary files.
process.on('disconnect', () => {
  const [scratch] = process.argv.slice(2);
  try {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  } finally {
    // An ordinary exit would wait for DuckDB's query to end.
    process.kill(process.pid, 'SIGKILL');
  }
});
