import { isDeepStrictEqual } from 'node:util';
import type { Decision, DecisionReport } from '../../protocol';
import { counted, listed, number } from '../../words';
import type { Desk } from '../desk';
import { answerOf, idOf } from './answers';
import { shown } from './cell-text';
import { findItems } from './items';
import { REVIEW } from './layout';
import type { AnswerSheet } from './read';

export interface ImportReport extends Omit<DecisionReport, 'problems'> {
  /** Pending rows with no answer yet. */
  waiting: number;
  /** In the order of the sheet's rows, which count from 1. */
  problems: { row: number; message: string }[];
}

/** A row of a sheet. */
interface Spot {
  sheet: AnswerSheet;
  row: number;
}

/** `seen` is what the row says is wrong with it. */
type Answered = Spot & { decision: Decision; seen?: string };
type Problem = Spot & { message: string };

/** Applies the answers that are clear, in one run, and reports the others. `loads` are those that the rows belong to. */
export async function importAnswers(
  desk: Desk,
  sheets: AnswerSheet[],
): Promise<{ report: ImportReport; loads: string[] }> {
  const rows = sheets.flatMap((sheet) => sheet.rows.map((row) => ({ sheet, row, id: idOf(sheet, row) })));
  const items = await findItems(
    desk,
    rows.map(({ id }) => id),
  );
  const problems: Problem[] = [];
  const answered = new Map<string, Answered[]>();
  const unanswered = new Set<string>();
  for (const { sheet, row, id } of rows) {
    const answer = answerOf(sheet, row, items.get(id));
    const seen = sheet.cells(row, REVIEW.problems)[0]?.text;
    if (answer === 'waiting') unanswered.add(id);
    else if (answer === 'nothing') continue;
    else if ('problem' in answer) problems.push({ sheet, row: row.line, message: answer.problem });
    else answered.set(id, [...(answered.get(id) ?? []), { sheet, row: row.line, decision: answer.decision, seen }]);
  }

  const decisions = [...answered.values()].flatMap((copies) => agreed(copies, problems));
  const hasSeen = (id: string, problems: string): boolean =>
    answered.get(id)?.some(({ seen }) => seen === shown(problems)) ?? false;
  const decided: DecisionReport =
    decisions.length > 0
      ? await desk.decide({ decisions }, hasSeen)
      : { run: null, approved: 0, rejected: 0, superseded: 0, repeated: 0, failed: 0, problems: [] };
  for (const { id, message } of decided.problems)
    for (const { sheet, row } of answered.get(id) ?? []) problems.push({ sheet, row, message });

  problems.sort((a, b) => sheets.indexOf(a.sheet) - sheets.indexOf(b.sheet) || a.row - b.row);
  const report = {
    ...decided,
    failed: problems.length,
    waiting: [...unanswered].filter((id) => !answered.has(id)).length,
    problems: problems.map(({ sheet, row, message }) => ({
      row,
      message: sheets.length > 1 ? `On sheet '${sheet.name}': ${message}` : message,
    })),
  };
  return { report, loads: [...new Set([...items.values()].map(({ load }) => load))] };
}

/** The one decision of a row that may have been copied. Copies that disagree decide nothing. */
function agreed(copies: Answered[], problems: Problem[]): Decision[] {
  const [first, ...others] = copies.map(({ decision }) => decision);
  const agrees = ({ verdict, corrections }: Decision): boolean =>
    verdict === first?.verdict && isDeepStrictEqual(corrections, first.corrections);
  if (first && others.every(agrees)) return [first];
  const message = `Rows ${listed(copies.map(({ row }) => String(row)))} answer the same trapped row differently. Keep one of them.`;
  for (const { sheet, row } of copies) problems.push({ sheet, row, message });
  return [];
}

/** Such as `2 approved, 1 rejected, 4 with no answer yet`. */
export function describeImport({ approved, rejected, repeated, failed, waiting }: ImportReport): string {
  const parts = [
    approved > 0 && `${number(approved)} approved`,
    rejected > 0 && `${number(rejected)} rejected`,
    repeated > 0 && `${counted(repeated, 'answer')} taken in before`,
    failed > 0 && `${number(failed)} not applied`,
    waiting > 0 && `${number(waiting)} with no answer yet`,
  ];
  return parts.filter(Boolean).join(', ') || 'nothing to decide';
}
