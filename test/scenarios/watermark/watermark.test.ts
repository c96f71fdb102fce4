// test/servers plays the same scenarios on PostgreSQL and MariaDB.
import { describe } from 'vitest';
import { playCases } from '../play';

const cases = new URL('watermark.cases', import.meta.url);

describe('DuckDB', () =>
  playCases(cases, (project) => ({
    clause: "connection src duckdb 'src.duckdb'",
    run: (sql) => project.sql(sql, 'src.duckdb'),
  })));
