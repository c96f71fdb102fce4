import fs from 'node:fs';
import { checkSyntax } from '../analysis/checks/syntax';
import { Failure, messageOf, Refusal } from '../failure';
import { describeDiagnostic, type SpecFile } from '../operations/spec';
import { format } from '../syntax/format/format';
import { parse } from '../syntax/parse';
import { counted } from '../words';
import { printJson, printLines, readSpec, Status, type Terminal } from './terminal';

export interface FmtFlags {
  check?: boolean;
  json?: boolean;
}

const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

export function fmt(terminal: Terminal, labels: string[], { check, json }: FmtFlags): Status {
  // All are read before any is written, so that a refusal means that nothing changed.
  const specs = labels.map((label) => {
    const file = readSpec(terminal, label);
    return { label, file, formatted: format(file.text) };
  });
  const mistakes = specs.flatMap(({ file, formatted }) => (formatted === undefined ? syntaxErrorsOf(file) : []));
  if (mistakes.length > 0) throw new Refusal([...mistakes, 'Nothing was formatted.'].join('\n'));

  const changed = specs.filter(({ file, formatted }) => formatted !== file.text);
  if (!check) for (const { file, formatted = file.text } of changed) rewrite(file, formatted);
  if (json) {
    printJson(terminal, { changed: changed.map(({ label }) => label) });
  } else {
    const lines = changed.map(({ label }) =>
      check ? `${label} is not formatted. Run: loadspec fmt ${label}` : `Formatted ${label}.`,
    );
    printLines(
      terminal.stdout,
      lines.length > 0 ? lines : [`${counted(specs.length, 'spec is', 'specs are')} formatted already.`],
    );
  }
  return check && changed.length > 0 ? Status.failed : Status.done;
}

function syntaxErrorsOf(file: SpecFile): string[] {
  return [...checkSyntax(parse(file.text), file.text)].map((error) => describeDiagnostic(file, error));
}

/** In place, which keeps the file's links and permissions. Reading a spec drops its byte order mark. */
function rewrite({ path, label }: SpecFile, text: string): void {
  try {
    const hasMark = fs.readFileSync(path).subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK);
    fs.writeFileSync(path, hasMark ? `\uFEFF${text}` : text);
  } catch (error) {
    throw new Failure(`${label} cannot be written: ${messageOf(error)}`);
  }
}
