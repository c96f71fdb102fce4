import { runSpec } from '../operations/run';
import type { Progress, RunOptions } from '../protocol';
import { harmless } from '../words';
import { summarise } from './summary';
import { type Output, painterFor, printJson, readSpec, Status, type Terminal } from './terminal';

export interface RunFlags extends Pick<RunOptions, 'dryRun' | 'full' | 'force'> {
  wait?: number;
  json?: boolean;
}

export async function run(
  terminal: Terminal,
  label: string,
  loads: string[],
  { json, wait, ...flags }: RunFlags,
): Promise<Status> {
  const file = readSpec(terminal, label);
  const bar = terminal.stderr.isTTY ? await progressBar(terminal.stderr) : undefined;
  const report = await runSpec(file, { ...flags, loads, waitSeconds: wait }, bar?.show).finally(() => bar?.stop());
  if (json) printJson(terminal, report);
  else terminal.stdout.write(summarise(report, label, painterFor(terminal.stdout)));
  return report.loads.every(({ error }) => error === null) ? Status.done : Status.failed;
}

async function progressBar(stream: Output): Promise<{ show: (progress: Progress) => void; stop: () => void }> {
  const { SingleBar, Presets } = await import('cli-progress');
  const options = {
    stream,
    format: '{bar} {percentage}%  {label}',
    barsize: 24,
    clearOnComplete: true,
    linewrap: true,
    gracefulExit: false,
  };
  const bar = new SingleBar(options, Presets.shades_classic);
  bar.start(1000, 0, { label: 'opening the warehouse' });
  return {
    show: ({ load, step, fraction }) =>
      bar.update(Math.floor(fraction * 1000), { label: harmless(`${load}: ${step}`).replace(/\s/g, ' ').slice(0, 48) }),
    stop: () => bar.stop(),
  };
}
