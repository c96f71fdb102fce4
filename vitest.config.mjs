import { defineConfig } from 'vitest/config';

/** Tests start real processes and open real databases, at times on a small and busy machine. */
function project(name, seconds, files) {
  return { test: { name, testTimeout: seconds * 1000, hookTimeout: seconds * 1000, ...files } };
}

export default defineConfig({
  test: {
    projects: [
      project('unit', 120, {
        include: ['test/**/*.test.ts'],
        exclude: ['test/editor/**', 'test/install/**', 'test/servers/**'],
      }),
      project('servers', 300, { include: ['test/servers/*.test.ts'] }),
      project('install', 600, { include: ['test/install/*.test.ts'] }),
      project('editor', 300, { include: ['test/editor/*.test.ts'], fileParallelism: false }),
    ],
  },
});
