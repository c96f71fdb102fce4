import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../../server/src/analysis/compile';
import { Refusal } from '../../server/src/failure';
import { coloursOf } from '../../server/src/ide/colours';
import { complete } from '../../server/src/ide/completion';
import { foldsOf } from '../../server/src/ide/folding';
import { hoverAt } from '../../server/src/ide/hover';
import { Names } from '../../server/src/ide/names';
import { pathsIn } from '../../server/src/ide/paths';
import { rename } from '../../server/src/ide/rename';
import { signatureAt } from '../../server/src/ide/signature';
import { symbolsOf } from '../../server/src/ide/symbols';
import { describeSources } from '../../server/src/operations/describe';
import { format } from '../../server/src/syntax/format/format';
import { SAMPLE_SPECS } from '../syntax/samples';

/** A load that has only half its name lacks `{`, `from` and `strategy`, and that half may be taken. */
const MOST_ERRORS = 4;

/** Asks for all that an editor can at the end of the text, and gives the errors and the places in the answers. */
function askEverything(text, schemas) {
  const offset = text.length;
  const spec = compile(text, schemas);
  const names = new Names(spec, schemas);
  format(text);
  signatureAt(text, offset);
  try {
    rename(names, names.occurrences.at(-1)?.start ?? offset, 'another', new Set(schemas.keys()));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  const spans = [
    complete(text, offset, schemas).replace,
    hoverAt({ spec, schemas, samples: new Map() }, Math.max(offset - 1, 0))?.span,
    ...names.at(offset).flatMap(({ entity }) => [names.definitionOf(entity), ...names.of(entity)]),
    ...symbolsOf(text, spec.tree).flatMap((load) => [load, ...load.children]),
    ...foldsOf(text, spec.tree),
    ...coloursOf(names),
    ...pathsIn(spec.tree),
    ...spec.diagnostics,
  ];
  return { spans: spans.filter(Boolean), errors: spec.diagnostics.filter(({ severity }) => severity === 'error') };
}

const REMOTE = `connection dw redshift env 'DW_URL' stage 's3://b/in'
load t {
  strategy upsert
  key id
  from dw.sales."Order Lines"
  date changed lookback 3 days
  keys from dw query 'select 1'
  publish to dw.copy
  publish to 'a.csv'
}
`;

test.each([...SAMPLE_SPECS, { path: 'remote.load', text: REMOTE }])(
  '$path can be worked on after each letter',
  async ({ path, text }) => {
    const schemas = new Map(Object.entries(await describeSources({ path: resolve(path), text })));
    for (let length = 0; length <= text.length; length++) {
      const prefix = text.slice(0, length);
      const { spans, errors } = askEverything(prefix, schemas);
      expect(spans.filter(({ start, end }) => !(0 <= start && start <= end && end <= length)).length, prefix).toBe(0);
      expect(errors.length, `${prefix}\n${errors.map(({ message }) => message).join('\n')}`).toBeLessThanOrEqual(
        MOST_ERRORS,
      );
    }
  },
);
