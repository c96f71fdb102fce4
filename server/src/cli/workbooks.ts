import path from 'node:path';
import { exportWorkbook, importWorkbook } from '../operations/workbooks';
import { describeImport } from '../review/workbook/import';
import { counted, listed } from '../words';
import { describePublished, hasFailedPublish } from './summary';
import { printJson, printLines, readSpec, Status, type Terminal } from './terminal';

export async function reviewExport(
  terminal: Terminal,
  spec: string,
  load: string,
  flags: { out?: string; new?: boolean; json?: boolean },
): Promise<Status> {
  const out = flags.out === undefined ? undefined : path.resolve(terminal.cwd, flags.out);
  const report = await exportWorkbook(readSpec(terminal, spec), { load, out, onlyNew: flags.new });
  const files = report.paths.map((file) => path.relative(terminal.cwd, file));
  const summary =
    report.rows > 0
      ? `Wrote ${counted(report.rows, 'row')} for review to ${listed(files, Infinity)}.`
      : `${load} has no pending rows${flags.new ? ' that were never exported' : ''}, so no workbook was written.`;
  if (flags.json) printJson(terminal, report);
  else printLines(terminal.stdout, [summary]);
  return Status.done;
}

export async function reviewImport(
  terminal: Terminal,
  spec: string,
  file: string,
  flags: { json?: boolean },
): Promise<Status> {
  const report = await importWorkbook(readSpec(terminal, spec), { path: path.resolve(terminal.cwd, file) });
  const lines = [
    `${file}: ${describeImport(report)}.`,
    ...report.problems.map(({ row, message }) => `  row ${row}: ${message}`),
    ...describePublished(report.published),
  ];
  if (flags.json) printJson(terminal, report);
  else printLines(terminal.stdout, lines);
  return report.failed > 0 || hasFailedPublish(report) ? Status.failed : Status.done;
}
