// `npm run bench -- [--only PATTERN] [--rows N] [--repeat N] [--long]`: times each case at a size and at a tenth of it.
//
// A case has a `name`, and `measure(folder, rows)`, which checks its results and gives its lines of the table. A line has
// the timed process (`own`), the one that it is measured by (`baseline`) and what that is (`versus`); it may have a `step`
// and a `note`. A case's `share` scales `--rows`, and one that `isLong` runs only when it is asked for.
import { setImmediate } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import commands from './cases/commands.mjs';
import dirt from './cases/dirt.mjs';
import formats from './cases/formats.mjs';
import long from './cases/long.mjs';
import many from './cases/many.mjs';
import model from './cases/model.mjs';
import postgres from './cases/postgres.mjs';
import shapes from './cases/shapes.mjs';
import strategies from './cases/strategies.mjs';
import { Folder } from './folder.mjs';
import { median } from './timing.mjs';

const THEMES = { strategies, shapes, dirt, formats, postgres, many, commands, model, long };
const MOST_GROWTH = 12;
const WIDTHS = [54, 11, 7, 7, 7, 9, 6];

const { values: options } = parseArgs({
  options: {
    only: { type: 'string' },
    rows: { type: 'string', default: '1000000' },
    repeat: { type: 'string', default: '1' },
    long: { type: 'boolean', default: false },
  },
});

function print([name, ...cells]) {
  const figures = WIDTHS.slice(1).map((width, index) => (cells[index] ?? '').padStart(width));
  console.log(
    `${name.padEnd(WIDTHS[0])}${figures.join('')}  ${cells.slice(figures.length).filter(Boolean).join('; ')}`,
  );
}

/** A case's lines, with the medians of their times. */
async function linesOf({ measure }, rows) {
  const rounds = [];
  while (rounds.length < Number(options.repeat)) {
    const folder = new Folder();
    try {
      rounds.push([await measure(folder, rows)].flat());
    } finally {
      folder.remove();
      // Lets an interruption be heard.
      await setImmediate();
    }
  }
  return rounds[0].map((line, index) => {
    const medianOf = (side) => median(rounds.map((round) => round[index][side].seconds));
    return { ...line, own: medianOf('own'), baseline: medianOf('baseline') };
  });
}

async function report(one) {
  const rows = Math.round(Number(options.rows) * (one.share ?? 1));
  const [small, large] = [await linesOf(one, Math.round(rows / 10)), await linesOf(one, rows)];
  for (const [index, { step, own, baseline, versus, note }] of large.entries()) {
    const growth = own / small[index].own;
    print([
      step ? `${one.name}, ${step}` : one.name,
      rows.toLocaleString('en'),
      small[index].own.toFixed(2),
      own.toFixed(2),
      growth.toFixed(1),
      baseline.toFixed(2),
      (own / baseline).toFixed(2),
      versus,
      note,
      growth > MOST_GROWTH && `GROWS MORE THAN ${MOST_GROWTH} TIMES`,
    ]);
  }
}

const chosen = Object.entries(THEMES)
  .flatMap(([theme, cases]) => cases.map((one) => ({ ...one, name: `${theme}: ${one.name}` })))
  .filter(({ name, isLong }) => (options.only ? new RegExp(options.only, 'i').test(name) : options.long || !isLong));
if (chosen.length === 0) throw new Error(`No case matches --only ${options.only}.`);

print(['Seconds, for whole processes', 'Rows', 'Tenth', 'All', 'Growth', 'Baseline', 'Ratio', 'The baseline is']);
for (const one of chosen) {
  await report(one).catch((error) => {
    process.exitCode = 1;
    console.log(`${one.name} FAILED: ${error.message}`);
  });
}
