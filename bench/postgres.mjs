import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from '../scripts/project.mjs';
import { scratch } from './folder.mjs';

export const CONNECTION = "connection oltp postgres env 'BENCH_URL'\n";

/** Gives `work` a way to run psql on a new server, which is started as the tests start theirs. */
export async function withPostgres(folder, work) {
  const outfile = path.join(scratch, 'postgres-server.cjs');
  const entryPoints = [path.join(root, 'test/servers/postgres-server.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node' });
  const { startPostgres } = (await import(pathToFileURL(outfile))).default;
  const server = await startPostgres();
  try {
    const { url } = await server.newDatabase();
    folder.env.BENCH_URL = url;
    return work((...commands) => folder.program('psql', ['-X', '-v', 'ON_ERROR_STOP=1', url], commands.join('\n')));
  } finally {
    await server.stop();
  }
}
