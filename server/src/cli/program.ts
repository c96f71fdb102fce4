import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { version } from '../../../package.json';
import { messageOf, Refusal } from '../failure';
import { harmless } from '../words';
import { check } from './check';
import { explain } from './explain';
import { fmt, type FmtFlags } from './fmt';
import { init, type InitFlags } from './init';
import { profile } from './profile';
import { query } from './query';
import { reconcile, type ReconcileFlags } from './reconcile';
import { type DecideFlags, reviewDecide, reviewList } from './review';
import { run, type RunFlags } from './run';
import { runs } from './runs';
import { printJson, printLines, Status, type Terminal } from './terminal';
import { undo } from './undo';
import { reviewExport, reviewImport } from './workbooks';

const SECONDS_IN = { s: 1, m: 60, h: 3600 };
const JSON_FLAG = ['--json', 'print one JSON object'] as const;

const WAIT_FLAG = [
  '--wait <time>',
  'how long to wait for another writer, such as 30m (default: 10s)',
  parseSeconds,
] as const;

const FOOTER = `
Exit status:
  0  done, trapped rows included
  1  a load or a query failed, a decision could not be applied, or reconcile or fmt --check found a difference
  2  the spec or the call is wrong, and nothing ran`;

export async function runCommandLine(args: string[], terminal: Terminal): Promise<Status> {
  let status: Status = Status.done;
  const finish = async (work: Promise<Status>): Promise<void> => void (status = await work);
  const program = new Command('loadspec')
    .description('Incremental loads into DuckDB, with every row accounted for.')
    .version(version)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => terminal.stdout.write(text),
      writeErr: (text) => terminal.stderr.write(harmless(text)),
    })
    .showHelpAfterError('Add --help to see how to call it.')
    .addHelpText('after', FOOTER);
  const command = (name: string, description: string, parent = program): Command =>
    parent.command(name).description(description).argument('<spec>', 'a .load file');

  program
    .command('init')
    .description('draft a spec from data: types, formats, key, date field, suggested rules')
    .argument('[sources...]', "data files, a SQLite or DuckDB file, or a database's URL")
    .option('--env <variable>', "in place of a source: the variable that holds a database's URL")
    .option('--table <name>', 'of a database: only this table or view; may be repeated', collect)
    .option('--out <spec>', 'write the spec there, and not to standard output')
    .option(...JSON_FLAG)
    .action((sources: string[], flags: InitFlags) => finish(init(terminal, sources, flags)));
  command('check', "report the spec's mistakes, against the headers of its files too")
    .option(...JSON_FLAG)
    .action((spec: string, flags: { json?: boolean }) => finish(check(terminal, spec, flags)));
  program
    .command('fmt')
    .description('indent and align specs in place, keeping their comments')
    .argument('<specs...>', '.load files')
    .option('--check', 'write nothing, and fail if a spec is not formatted')
    .option(...JSON_FLAG)
    .action((specs: string[], flags: FmtFlags) => void (status = fmt(terminal, specs, flags)));
  command('run', 'bring the tables up to date')
    .argument('[loads...]', 'run only these loads')
    .option('--dry-run', 'report what would be trapped and changed, and change nothing')
    .option('--full', 'rebuild the tables from what the source holds now')
    .option('--force', 'lift the guards and apply waiting deletes, for this run')
    .option(...WAIT_FLAG)
    .option(...JSON_FLAG)
    .action((spec: string, loads: string[], flags: RunFlags) => finish(run(terminal, spec, loads, flags)));
  command('query', 'print the result of a read-only query as CSV')
    .argument('<sql>', 'one select statement')
    .option(...JSON_FLAG)
    .action((spec: string, sql: string, flags: { json?: boolean }) => finish(query(terminal, spec, sql, flags)));
  const review = program.command('review').description('decide on trapped rows, here or in a workbook');
  command('list', 'list the pending rows, with their review ids', review)
    .argument('[load]')
    .option('--rule <name>', 'only the rows that this rule traps')
    .option('--limit <count>', 'how many rows of each load', parseCount, 50)
    .option(...JSON_FLAG)
    .action((spec: string, load: string | undefined, flags: { rule?: string; limit: number }) =>
      finish(reviewList(terminal, spec, load, flags)),
    );
  const deciding = (verdict: 'approve' | 'reject', description: string): Command =>
    command(verdict, description, review)
      .argument('[ids...]', 'review ids')
      .option('--rule <name>', 'in place of ids: all pending rows that this rule traps')
      .option('--load <name>', 'with --rule: only in this load')
      .option('--note <text>', 'why')
      .option('--by <name>', 'who decided (default: your login name)')
      .option(...WAIT_FLAG)
      .option(...JSON_FLAG)
      .action((spec: string, ids: string[], flags: DecideFlags) =>
        finish(reviewDecide(terminal, verdict, spec, ids, flags)),
      );
  deciding('approve', 'let rows in, with any corrections').option(
    '--set <column=value>',
    'correct a value; may be repeated',
    collect,
  );
  deciding('reject', 'keep rows out for good');
  command('export', 'write the pending rows to an Excel workbook', review)
    .argument('<load>')
    .option('--out <file>', 'where; by default review/<load>_<date>.xlsx beside the spec')
    .option('--new', 'only rows that were never exported')
    .option(...JSON_FLAG)
    .action((spec: string, load: string, flags: { out?: string }) => finish(reviewExport(terminal, spec, load, flags)));
  command('import', "apply a workbook's answers", review)
    .argument('<file>')
    .option(...JSON_FLAG)
    .action((spec: string, file: string, flags: { json?: boolean }) =>
      finish(reviewImport(terminal, spec, file, flags)),
    );
  command('reconcile', 'compare the tables with their whole sources')
    .argument('[loads...]', 'compare only these loads')
    .option('--repair', 'mend the differences, as a run that can be taken back')
    .option('--force', 'lift the guards for the repair')
    .option(...WAIT_FLAG)
    .option(...JSON_FLAG)
    .action((spec: string, loads: string[], flags: ReconcileFlags) => finish(reconcile(terminal, spec, loads, flags)));
  command('undo', 'take back the latest run that changed something')
    .option('--dry-run', 'only say what would be taken back')
    .option(...WAIT_FLAG)
    .option(...JSON_FLAG)
    .action((spec: string, flags: { dryRun?: boolean }) => finish(undo(terminal, spec, flags)));
  command('runs', 'list the latest runs')
    .option('--last <count>', 'how many runs of each load', parseCount, 20)
    .option(...JSON_FLAG)
    .action((spec: string, flags: { last: number; json?: boolean }) => finish(runs(terminal, spec, flags)));
  command('explain', 'say what the next run would read and do, then show its SQL')
    .argument('[loads...]', 'explain only these loads')
    .option(...JSON_FLAG)
    .action((spec: string, loads: string[], flags: { json?: boolean }) =>
      finish(explain(terminal, spec, loads, flags)),
    );
  command('profile', "show what a load's source holds, and how often each rule would fire")
    .argument('<load>')
    .option('--by <expression>', 'give the figures for each group, such as "year(service_date)"')
    .option(...JSON_FLAG)
    .action((spec: string, load: string, flags: { by?: string; json?: boolean }) =>
      finish(profile(terminal, spec, load, flags)),
    );
  program
    .command('lsp')
    .description('start the language server, for any editor')
    .requiredOption('--stdio', 'speak over standard input and output')
    .option('--clientProcessId <id>', "end when the editor's process does")
    .action(async () => (await import('../lsp/server')).startLanguageServer());

  try {
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? Status.done : Status.refused;
    if (args.includes('--json'))
      printJson(terminal, { error: messageOf(error), ...(args[0] === 'run' && { run: null, loads: [] }) });
    printLines(terminal.stderr, [messageOf(error)]);
    return error instanceof Refusal ? Status.refused : Status.failed;
  }
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parseSeconds(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?)?$/.exec(text) ?? [];
  if (amount === undefined) throw new InvalidArgumentError('Write a time such as 45s, 30m or 2h.');
  return Number(amount) * SECONDS_IN[(unit?.[0] ?? 's') as keyof typeof SECONDS_IN];
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Write a whole number, from 1.');
  return Number(text);
}
