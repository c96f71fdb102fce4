import { lineAndColumn } from '../analysis/position';
import { checkSpec } from '../operations/describe';
import { describeDiagnostic } from '../operations/spec';
import { counted } from '../words';
import { printJson, printLines, readSpec, Status, type Terminal } from './terminal';

export async function check(terminal: Terminal, label: string, { json }: { json?: boolean }): Promise<Status> {
  const file = readSpec(terminal, label);
  const diagnostics = await checkSpec(file);
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  if (json) {
    const placed = diagnostics.map(({ start, severity, code, message }) => ({
      file: label,
      ...lineAndColumn(file.text, start),
      severity,
      code,
      message,
    }));
    printJson(terminal, { diagnostics: placed });
  } else {
    const summary =
      diagnostics.length === 0
        ? `${label} has no mistakes.`
        : `${counted(errors, 'error')}, ${counted(diagnostics.length - errors, 'warning')}`;
    printLines(terminal.stdout, [...diagnostics.map((diagnostic) => describeDiagnostic(file, diagnostic)), summary]);
  }
  return errors > 0 ? Status.refused : Status.done;
}
