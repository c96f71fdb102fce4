// test/servers plays the same scenarios on PostgreSQL and MariaDB.
import { DatabaseSync } from '@photostructure/sqlite';
import { describe } from 'vitest';
import { playCases } from '../play';

const cases = new URL('watermark.cases', import.meta.url);

describe('DuckDB', () =>
  playCases(cases, (project) => ({
    clause: "connection src duckdb 'src.duckdb'",
    run: (sql) => project.sql(sql, 'src.duckdb'),
  })));

describe('SQLite', () =>
  playCases(cases, (project) => ({
    clause: "connection src sqlite 'src.db'",
    run: (sql) => {
      const database = new DatabaseSync(project.path('src.db'));
      database.exec(sql);
      database.close();
    },
  })));
