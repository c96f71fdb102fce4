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
import { format } from '../../server/src/syntax/format/format';

/** Asks for all that an editor can at an offset, and gives the errors and the places in the answers. */
export function askEverything(text, schemas, offset = text.length) {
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
