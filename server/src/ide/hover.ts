import type { LoadScope } from '../analysis/scope';
import { usualNameOf } from '../analysis/types';
import type { RecordedRun } from '../protocol';
import type { SampledColumn } from '../sample-protocol';
import { expectationAt } from '../syntax/cursor';
import { descendantsOf, type Span } from '../syntax/expression';
import { expressionsOf } from '../syntax/tree';
import { counted, number } from '../words';
import functionHelp from './function-help.json';
import { helpAsMarkdown, keywordHelp, placeIn } from './keyword-help';
import { momentMarkdown, plainMarkdown, tableMarkdown, valueMarkdown } from './markdown';
import { type Knowledge, loadAt, type Mention, mentionAt, touches } from './mentions';
import { remoteHover } from './remote-hover';
import { columnIn, sampleFor } from './sampled';

const COMMONEST = 5;

/** For a load's name it gives the load: its runs are for the caller to read. */
export type Hover = { span: Span } & ({ markdown: string } | { load: string });

export function hoverAt(knowledge: Knowledge, offset: number): Hover | undefined {
  const scope = loadAt(knowledge, offset);
  const mention = scope && mentionAt(scope, offset);
  if (mention) return columnHover(knowledge, scope, mention);
  return (
    remoteHover(knowledge, offset) ??
    (scope && (loadHover(scope, offset) ?? functionHover(scope, offset))) ??
    keywordHover(knowledge.spec.text, offset)
  );
}

function columnHover({ samples }: Knowledge, scope: LoadScope, { name, qualifier }: Mention): Hover | undefined {
  const sample = sampleFor(scope, qualifier, samples);
  const column = columnIn(sample, name.text);
  if (sample && column) return { span: name, markdown: columnMarkdown(column, sample.rows) };
  const declared = qualifier ? undefined : scope.find(name.text);
  const inSource = scope.schema.columns?.find((each) => each.name === declared?.name);
  const type = declared?.type ? usualNameOf(declared.type) : inSource?.type;
  if (!declared || !type) return undefined;
  const role = scope.schema.primaryKey?.includes(declared.name) ? ", in the table's primary key" : '';
  return { span: name, markdown: `**${plainMarkdown(declared.name)}** ${plainMarkdown(type)}${role}` };
}

function columnMarkdown(column: SampledColumn, rows: number): string {
  const { name, type, empty, distinct, lowest, highest, misfits } = column;
  const figures = [`${share(empty, rows)} empty`, `${number(distinct)} distinct`];
  if (misfits > 0) figures.push(`${counted(misfits, 'does', 'do')} not fit`);
  // Where no value comes twice, none is the commonest.
  const commonest = column.commonest.slice(0, COMMONEST).filter((_, __, [first]) => (first?.rows ?? 0) > 1);
  return [
    `**${plainMarkdown(name)}** ${plainMarkdown(type ?? 'with no value yet')}`,
    `In ${counted(rows, 'sampled row')}: ${figures.join(', ')}`,
    lowest !== null && `From ${valueMarkdown(lowest)} to ${valueMarkdown(highest)}`,
    commonest.length > 0 &&
      tableMarkdown(
        ['Commonest', 'Rows'],
        commonest.map(({ value, rows }) => [valueMarkdown(value), number(rows)]),
      ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Never rounds a few to none, nor nearly all to all. */
function share(part: number, whole: number): string {
  if (part === 0 || part === whole) return part === 0 ? '0%' : '100%';
  const percent = (100 * part) / whole;
  return percent < 0.1 ? 'under 0.1%' : `${Math.min(99.9, Number(percent.toFixed(1)))}%`;
}

function loadHover({ node, tables }: LoadScope, offset: number): Hover | undefined {
  const read = node.clauses.map((clause) =>
    clause.kind === 'link' ? clause.table : 'source' in clause ? clause.source.table : undefined,
  );
  const name = [node.header.name, ...read].find((each) => each && touches(each, offset));
  const load = name && tables.loadCalled(name.text.toLowerCase());
  return load && { span: name, load: load.plan.name };
}

export function runMarkdown(load: string, run: RecordedRun | undefined): string {
  const title = `**${plainMarkdown(load)}**`;
  if (!run) return `${title} has not run yet.`;
  const when = `run ${run.run}, ${momentMarkdown(run.startedAt)}`;
  if (run.status !== 'ok') {
    const outcome = run.status === 'failed' ? 'failed in' : 'was left out of';
    return `${title} ${outcome} ${when}\n\n${plainMarkdown(run.error ?? '')}`;
  }
  const { rows, pending, ...counts } = run.counts;
  const done = Object.entries(counts)
    .filter(([name, count]) => count > 0 || name === 'read')
    .map(([name, count]) => `${number(count)} ${name.replace('_', ' ')}`);
  return [
    `${title} last ran in ${when}${run.undo === 'done' ? ', which was undone' : ''}`,
    done.join(', '),
    `It left ${counted(rows, 'row')} in the table, and ${number(pending)} pending review.`,
    ...(run.published ?? []).flatMap(({ status, message }) => (status === 'failed' ? plainMarkdown(message) : [])),
  ].join('\n\n');
}

function functionHover({ node }: LoadScope, offset: number): Hover | undefined {
  const call = node.clauses
    .flatMap(expressionsOf)
    .flatMap(descendantsOf)
    .filter((each) => each.kind === 'call')
    .find(({ name }) => touches(name, offset));
  const [name, help] = Object.entries(functionHelp).find(([name]) => name === call?.name.text.toLowerCase()) ?? [];
  if (!call || !help) return undefined;
  return { span: call.name, markdown: `\`\`\`loadspec\n${name}(${help[0] ?? ''})\n\`\`\`\n\n${help[1] ?? ''}` };
}

function keywordHover(text: string, offset: number): Hover | undefined {
  // The pointer is on the character after the offset.
  const expected = expectationAt(text, offset + 1);
  const word = expected ? text.slice(expected.word.start, expected.word.end).toLowerCase() : '';
  if (!expected?.keywords.includes(word)) return undefined;
  const help = keywordHelp(word, placeIn(expected.statement, expected.startsLine));
  return help && { span: expected.word, markdown: helpAsMarkdown(help) };
}
