// LOADSPEC_KILLS is how often each command is killed, and LOADSPEC_SEED picks other moments.
import { test } from 'vitest';
import { COMMANDS } from './commands';
import { interrupt } from './interrupt';

const KILLS = Number(process.env.LOADSPEC_KILLS ?? 1);

test.for(Object.entries(COMMANDS))(
  '%s that is killed leaves the old state or the new, and the next command finishes the job and clears up',
  { timeout: 120_000 * KILLS },
  async ([name, command], { annotate }) => {
    await annotate(JSON.stringify(await interrupt(name, command, 'SIGKILL', KILLS)));
  },
);
