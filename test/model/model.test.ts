// Plays random sequences on the model and on the product. docs/development.md describes the long mode.
import fs from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, test, vi } from 'vitest';
import { play } from './driver';
import { LOADS, sequences } from './generators';

const { LOADSPEC_MODEL_SEQUENCES, LOADSPEC_MODEL_SEED, LOADSPEC_MODEL_SHRINK } = process.env;
const isLong = LOADSPEC_MODEL_SEQUENCES !== undefined;
const QUICK_RUNS = 2;
const PROGRESS_EVERY = 100;
const IN_MEMORY = '/dev/shm';

const loads = Object.entries(LOADS);
const numRuns = isLong ? Math.ceil(Number(LOADSPEC_MODEL_SEQUENCES) / loads.length) : QUICK_RUNS;
const firstSeed = Number(LOADSPEC_MODEL_SEED ?? 1) * 100;

// Each command waits for its warehouse to reach the disk.
beforeAll(() => void (fs.existsSync(IN_MEMORY) && vi.stubEnv('TMPDIR', IN_MEMORY)));
afterAll(() => void vi.unstubAllEnvs());

let passed = 0;
for (const [index, [name, load]] of loads.entries()) {
  test(`the product agrees with the model: ${name}`, isLong ? { timeout: 0 } : {}, async () => {
    let hasFailed = false;
    const property = fc.asyncProperty(sequences(load), async (sequence) => {
      await play(sequence).catch((error) => {
        hasFailed = true;
        throw error;
      });
      if (isLong && !hasFailed && ++passed % PROGRESS_EVERY === 0)
        console.log(`${passed} of ${numRuns * loads.length} sequences passed`);
    });
    // Shrinking takes minutes, so it must be asked for.
    const settings = { seed: firstSeed + index, numRuns, unbiased: true, endOnFailure: !LOADSPEC_MODEL_SHRINK };
    const { failed, errorInstance } = await fc.check(property, settings);
    if (failed) throw errorInstance;
  });
}
