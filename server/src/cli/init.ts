import fs from 'node:fs';
import path from 'node:path';
import { isVariableName } from '../analysis/connections';
import { Refusal } from '../failure';
import { draftSpec } from '../operations/draft';
import { hasPassword, schemeOf } from '../syntax/secrets';
import { printData, printJson, printLines, Status, type Terminal } from './terminal';

export interface InitFlags {
  env?: string;
  table?: string[];
  out?: string;
  json?: boolean;
}

export async function init(
  terminal: Terminal,
  sources: string[],
  { env, table, out, json }: InitFlags,
): Promise<Status> {
  const { cwd, stdout, stderr } = terminal;
  if (env === undefined && sources.length === 0)
    throw new Refusal("Name some data files or a database, or with `--env` the variable that holds a database's URL.");
  if (env !== undefined && !isVariableName(env))
    throw new Refusal('`--env` takes the name of a variable, with no `$`, as in `--env DB_URL`.');
  const url = env === undefined ? sources.find((source) => schemeOf(source) ?? hasPassword(source)) : undefined;
  const target = out === undefined ? undefined : path.resolve(cwd, out);
  if (target && fs.existsSync(target))
    throw new Refusal(`${out} exists already, and is never overwritten. Name another file with \`--out\`.`);
  const draft = await draftSpec({
    files: sources.filter((source) => source !== url).map((file) => path.resolve(cwd, file)),
    database: env === undefined ? (url === undefined ? undefined : { written: url }) : { variable: env },
    tables: table,
    folder: target ? path.dirname(target) : cwd,
  });
  if (target) {
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, draft.text, { flag: 'wx' });
  }
  if (json) printJson(terminal, { ...draft, path: target ?? null });
  else if (target) printLines(stdout, [`Wrote ${out}. Look it over, then: loadspec run ${out}`]);
  else printData(terminal, draft.text);
  if (draft.notice && !json) printLines(stderr, [draft.notice]);
  return Status.done;
}
