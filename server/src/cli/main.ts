import { messageOf } from '../failure';
import { startAhead } from '../warehouse/engine';
import { plainly } from '../warehouse/machine';

const USING_DUCKDB = ['run', 'query', 'review', 'reconcile', 'undo', 'runs', 'check', 'explain', 'profile', 'init'];

async function main(args: string[]): Promise<void> {
  const { stdout, stderr } = process;
  const started = USING_DUCKDB.includes(args[0] ?? '') ? startAhead() : undefined;
  stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early.
    if (error.code === 'EPIPE') process.exit();
    stderr.write(`${messageOf(plainly(error, 'The output'))}\n`);
    process.exit(1);
  });
  const { runCommandLine } = await import('./program');
  process.exitCode = await runCommandLine(args, { cwd: process.cwd(), stdout, stderr });
  if (!started) return;
  await Promise.all([started, ...[stdout, stderr].map((stream) => new Promise((done) => stream.write('', done)))]);
  process.exit();
}

void main(process.argv.slice(2));
