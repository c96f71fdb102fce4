// Ends the real process at random moments of its work, and checks what is left.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { copyOf, judge, stateOf } from './commands';
import { leftovers, start } from './process';

const SEED = Number(process.env.LOADSPEC_SEED ?? 1);

/** Starts the command, and tells `onChange` of every change to a file. The first is the scratch folder, where work begins. */
function watched(project, args, onChange) {
  const folders = ['x', 'tmp/x', 'out/x'].map((name) => path.dirname(project.path(name)));
  const watchers = folders.map((folder) => fs.watch(folder, onChange));
  const { child, ended } = start(project, args);
  return { child, ended: ended.finally(() => watchers.forEach((watcher) => watcher.close())) };
}

/** A third of the moments are anywhere in the work. The others follow a write to the disk, where harm is likeliest. */
function* moments(name, times) {
  const share = fc.noBias(fc.nat(9999)).map((part) => part / 10000);
  const seed = SEED * 1000 + name.length;
  for (const [kind, place, delay] of fc.sample(fc.tuple(share, share, share), { seed, numRuns: 5000 })) {
    const change = kind < 1 / 3 ? 0 : Math.floor(place * (times.length - 1));
    yield { change, delay: delay * (times[kind < 1 / 3 ? times.length - 1 : change + 1] - times[change]) };
  }
}

/** Sends `signal` to `count` live processes, and gives how many were left in which state. */
export async function interrupt(name, { prepare, args, groups }, signal, count) {
  const original = await prepare();
  const before = await stateOf(original);
  const [whole, times] = [copyOf(original), []];
  expect(await watched(whole, args, () => times.push(performance.now())).ended).toMatchObject({ status: 0 });
  times.push(performance.now());
  expect(leftovers(whole)).toEqual([]);
  const after = await stateOf(whole);
  expect(after.rows).not.toBe(before.rows);

  const outcomes = { old: 0, groups: 0, new: 0 };
  let hits = 0;
  for (const { change, delay } of moments(name, times)) {
    if (hits === count) break;
    const project = copyOf(original);
    let seen = 0;
    const kill = () => child.kill(signal);
    const { child, ended } = watched(project, args, () => {
      if (seen++ === change) void (delay < 1 ? kill() : setTimeout(kill, delay));
    });
    if ((await ended).signal === signal) hits++;
    else continue;
    if (signal !== 'SIGKILL') expect(leftovers(project)).toEqual([]);
    const outcome = judge(await stateOf(project), before, after, groups);
    outcomes[outcome]++;

    // A second undo would go further back.
    const next = outcome === 'new' && args[0] === 'undo' ? [...args, '--dry-run'] : args;
    expect(await start(project, next).ended).toMatchObject({ status: 0 });
    expect(await stateOf(project)).toMatchObject({ rows: after.rows, published: after.published });
    expect(leftovers(project)).toEqual([]);
    fs.rmSync(project.folder, { recursive: true });
  }
  expect(hits).toBe(count);
  return outcomes;
}
