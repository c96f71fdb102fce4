import { afterAll, beforeAll, describe, vi } from 'vitest';
import { playCases } from '../scenarios/play';
import { startMariadb } from './mariadb-server';
import { startPostgres } from './postgres-server';

const cases = new URL('../scenarios/watermark/watermark.cases', import.meta.url);

describe.each([
  ['postgres', startPostgres, 'timestamp'],
  ['mysql', startMariadb, 'datetime(6)'],
])('%s', (kind, start, timestamp) => {
  let server;
  beforeAll(async () => void (server = await start()));
  afterAll(() => server?.stop());
  playCases(cases, async () => {
    const { url, sql } = await server.newDatabase();
    vi.stubEnv('SRC_URL', url);
    return { clause: `connection src ${kind} env 'SRC_URL'`, run: (text) => sql(text.replace('timestamp', timestamp)) };
  });
});
