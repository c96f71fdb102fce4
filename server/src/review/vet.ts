import { matchName } from '../analysis/names';
import { didYouMean } from '../analysis/nearest';
import { DUPLICATE_KEY } from '../pipeline/evaluate/evaluate';
import { isWaivable } from '../pipeline/traps/honour';
import type { Corrections, Decision, DecisionReport, ReviewStatus } from '../protocol';
import { literal } from '../sql/quote';
import type { Session } from '../warehouse/session';
import type { Column } from '../warehouse/state';
import { trappedTable } from '../warehouse/trapped';
import { stillPending } from './apply';

interface Item {
  id: string;
  status: ReviewStatus;
  content: string;
  corrections: string | null;
  rules: string[];
  problems: string;
  decidedBy: string | null;
  /** The columns that its file had, where that is known. */
  had: string[] | null;
  /** Whether a later version of its key is pending for the same values. */
  hasSuccessor: boolean;
  /** Whether approving it failed, and nothing has happened to it since. */
  wasRefused: boolean;
  /** Whether an approval would settle a conflict, and waive all else. */
  maySettle: boolean;
}

/** For items `i`. */
export const COLUMNS_HAD = '(select d.columns from _loadspec.deliveries as d where d.id = i._delivery) as had';

/** Whether whoever decided on an item was shown these problems. */
export type HasSeen = (id: string, problems: string) => boolean;

export interface Vetted extends Pick<DecisionReport, 'repeated' | 'problems'> {
  /** With all of each item's corrections, earlier ones too. */
  accepted: Decision[];
  /** The ids that are this load's. */
  found: Set<string>;
}

/** Sorts the decisions about one load's items into those to apply, those that were made before, and those that cannot be. */
export async function vet(
  session: Session,
  load: string,
  columns: Column[],
  decisions: Decision[],
  hasSeen: HasSeen,
): Promise<Vetted> {
  const table = trappedTable(load);
  const digests = (item: string): string => `list_transform(${item}.evidence, lambda e: e.digest)`;
  // A conflict's digest is the item's id.
  const unwaived = `list_transform(list_filter(evidence, lambda e: not ${isWaivable('e')}), lambda e: e.digest)`;
  const rows = await session.rows<Item>(
    `select id, status, content, corrections, rules, problems, decided_by as "decidedBy", ${COLUMNS_HAD}, ${unwaived} = [id] and list_contains(rules, ${literal(DUPLICATE_KEY)}) as "maySettle",
       status = 'superseded' and exists (from ${table} as p where p.status = 'pending' and p.key = i.key and list_has_all(${digests('p')}, ${digests('i')})) as "hasSuccessor",
       (id, _run) in (select review_id, _run from _loadspec.decisions where load = ${literal(load)} and not applied) as "wasRefused"
     from ${table} as i where id in (select unnest(from_json($1, '["varchar"]')))`,
    [JSON.stringify(decisions.map(({ id }) => id))],
  );
  const items = new Map(rows.map((item) => [item.id, item]));
  const vetted: Vetted = { accepted: [], repeated: 0, problems: [], found: new Set(items.keys()) };
  for (const decision of decisions) {
    const item = items.get(decision.id);
    if (!item) continue;
    // An approval that ran into a conflict can be given again to settle it. A workbook that is imported twice must not do that.
    if (item.maySettle && hasSeen(item.id, item.problems)) item.wasRefused = false;
    const corrections = decision.verdict === 'approve' ? mergeCorrections(item, columns, decision.corrections) : {};
    const objection = typeof corrections === 'string' ? corrections : objectionTo(decision, item, corrections);
    if (objection === 'repeated') vetted.repeated++;
    else if (objection !== undefined) vetted.problems.push({ id: item.id, message: objection });
    if (objection !== undefined || typeof corrections === 'string') continue;
    vetted.accepted.push({ ...decision, corrections });
    // The same id may come again further down.
    Object.assign(item, {
      status: statusAfter(decision),
      corrections: JSON.stringify(corrections),
      decidedBy: decision.by ?? null,
    });
  }
  return vetted;
}

/** All of an item's corrections once these are added, in the order of their names; or what is wrong with them. */
export function mergeCorrections(
  item: Pick<Item, 'content' | 'corrections' | 'had'>,
  columns: Column[],
  added: Corrections = {},
): Corrections | string {
  const original = new Map(Object.entries(JSON.parse(item.content) as Corrections));
  const merged = new Map(Object.entries(JSON.parse(item.corrections ?? '{}') as Corrections));
  const names = columns.map(({ name }) => name);
  for (const [written, text] of Object.entries(added)) {
    const column = columns.find(({ name }) => name === matchName(written, names));
    if (!column) return `There is no column \`${written}\` to correct.${didYouMean(written, names)}`;
    if (column.formula !== undefined)
      return `\`${column.name}\` is computed. Correct the values that it is worked out from.`;
    const value = text?.trim() || null;
    // A column that the file lacked would keep its stored value, so emptying it is a correction too.
    const asItCame = original.get(column.name) ?? (item.had?.includes(column.name) === false ? undefined : null);
    if (value === asItCame || text === asItCame) merged.delete(column.name);
    else merged.set(column.name, value);
  }
  return Object.fromEntries([...merged].sort(([a], [b]) => (a < b ? -1 : 1)));
}

function statusAfter({ verdict }: Decision): ReviewStatus {
  return verdict === 'approve' ? 'approved' : 'rejected';
}

function objectionTo(decision: Decision, item: Item, corrections: Corrections): string | undefined {
  const isAsBefore = JSON.stringify(corrections) === JSON.stringify(JSON.parse(item.corrections ?? '{}'));
  switch (item.status) {
    case 'pending':
      return decision.verdict === 'approve' && item.wasRefused && isAsBefore
        ? stillPending(item.rules, item.problems)
        : undefined;
    case 'approved':
    case 'rejected': {
      if (item.status === statusAfter(decision) && isAsBefore) return 'repeated';
      const how = item.status === statusAfter(decision) ? ' with other values' : '';
      return `It was already ${item.status}${how}${item.decidedBy ? ` by ${item.decidedBy}` : ''}, and that decision stands.`;
    }
    case 'released':
      return 'It is no longer pending: it passes now, and has been loaded.';
    case 'superseded':
      if (item.hasSuccessor && Object.keys(corrections).length === 0) return undefined;
      return `It is no longer pending: it has been superseded${item.hasSuccessor ? ' by a later version, which needs a correction of its own' : ''}.`;
  }
}
