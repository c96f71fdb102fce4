// Times the language server over LSP, on a spec of 2,000 lines and on a source of 1 GB: `npm run bench:editor`.
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { base, MACROS, spec } from './claims.mjs';
import { withServer } from './language-server.mjs';
import { median } from './timing.mjs';

const EDITS = 50;
const columns = Array.from({ length: 40 }, (_, index) => `field_${index}`);
const loadOf = (name) => [
  `load ${name} {`,
  "  from 'wide.csv'",
  '  strategy upsert',
  '  key field_0',
  ...columns.slice(0, 15).map((column) => `  column ${column} decimal(12, 2)`),
  ...columns
    .slice(0, 20)
    .map((column) => `  trap bad_${column} when abs(${column}) not between 0 and 100 or field_39 is null`),
  '}',
];
const lines = Array.from({ length: 50 }, (_, index) => loadOf(`load_${index}`)).flat();
const line = lines.length - 1;

await withServer(async (connection, folder) => {
  writeFileSync(join(folder, 'wide.csv'), `${columns.join()}\n${columns.map(() => 1).join()}\n`);
  const uri = pathToFileURL(join(folder, 'wide.load')).href;
  // Samples are being tried all the while, and each has the diagnostics published again.
  const diagnostics = (version = 0) =>
    new Promise((resolve) =>
      connection.onNotification('textDocument/publishDiagnostics', (sent) => sent.version === version && resolve()),
    );
  const textWith = (typed) => lines.toSpliced(line, 0, typed).join('\n');
  const textDocument = { uri, languageId: 'loadspec', version: 0, text: textWith('') };
  await connection.sendNotification('textDocument/didOpen', { textDocument });
  // Once at once, and again when the headers have been read.
  await diagnostics();
  await diagnostics();

  async function medianOf(answer) {
    const times = [];
    for (let edit = 0; edit < EDITS; edit++) {
      const typed = `  trap new_${edit} when abs(fie`;
      const [start, checked] = [performance.now(), diagnostics(textDocument.version + 1)];
      const contentChanges = [{ text: textWith(typed) }];
      await connection.sendNotification('textDocument/didChange', {
        textDocument: { uri, version: ++textDocument.version },
        contentChanges,
      });
      await (answer?.({ line, character: typed.length }) ?? checked);
      times.push(performance.now() - start);
      await checked;
    }
    return `${median(times).toFixed(0)} ms`;
  }

  const completion = (position) =>
    connection.sendRequest('textDocument/completion', { textDocument: { uri }, position });
  console.log(`An edit, then completion:  ${await medianOf(completion)}`);
  console.log(`An edit, then diagnostics: ${await medianOf()}`);
});

/** The load benchmark's claims, repeated up to 1 GB. */
async function writeClaims(folder) {
  const duckdb = await (await DuckDBInstance.create()).connect();
  const path = join(folder, 'in_1.csv');
  await duckdb.run(`${MACROS} copy (${base(200_000)}) to '${path.replaceAll("'", "''")}'`);
  const bytes = readFileSync(path);
  while (statSync(path).size < 1e9) appendFileSync(path, bytes.subarray(bytes.indexOf('\n') + 1));
}

for (const [kind, text] of [
  ['declared', spec()],
  ['inferred', spec({ columns: {} })],
]) {
  await withServer(async (connection, folder) => {
    await writeClaims(folder);
    const uri = pathToFileURL(join(folder, 'claims.load')).href;
    const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };

    /** Until both rules have their figures. A sample that has been tried has the diagnostics published. */
    async function timeToHints(method, params) {
      const start = performance.now();
      await connection.sendNotification(method, params);
      await new Promise((resolve) =>
        connection.onNotification('textDocument/publishDiagnostics', async () => {
          const hints = await connection.sendRequest('textDocument/inlayHint', { textDocument: { uri }, range });
          if (hints.length === 2) resolve();
        }),
      );
      return performance.now() - start;
    }

    const first = await timeToHints('textDocument/didOpen', {
      textDocument: { uri, languageId: 'loadspec', version: 0, text },
    });
    const times = [];
    for (let version = 1; version <= 15; version++) {
      const contentChanges = [{ text: text.replace('and 100', `and ${100 - version}`) }];
      times.push(await timeToHints('textDocument/didChange', { textDocument: { uri, version }, contentChanges }));
    }
    console.log(`1 GB, ${kind} types, the first hints:     ${first.toFixed(0)} ms`);
    console.log(`1 GB, ${kind} types, an edit, then hints: ${median(times).toFixed(0)} ms`);
  });
}
