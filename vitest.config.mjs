import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Tests start real processes and open real databases, at times on a small and busy machine. */
function project(name, seconds, files) {
  return { test: { name, testTimeout: seconds * 1000, hookTimeout: seconds * 1000, ...files } };
}

/** These need what only POSIX systems have: signals that can be caught, permission bits, and `ulimit` for a full disk. */
const NOT_HERE = process.platform === 'win32' ? ['test/**/*.posix.test.ts'] : [];

export default defineConfig({
  test: {
    // By default one core is left free, which on two would halve the pace.
    maxWorkers: availableParallelism(),
    projects: [
      project('unit', 120, {
        include: ['test/**/*.test.ts'],
        exclude: ['test/editor/**', 'test/install/**', 'test/servers/**', ...NOT_HERE],
      }),
      project('servers', 300, { include: ['test/servers/*.test.ts'] }),
      project('install', 600, { include: ['test/install/*.test.ts'] }),
      project('editor', 300, { include: ['test/editor/*.test.ts'], fileParallelism: false }),
    ],
  },
});
