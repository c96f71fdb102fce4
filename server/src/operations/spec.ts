import path from 'node:path';
import { compile, type Diagnostic } from '../analysis/compile';
import { didYouMean } from '../analysis/nearest';
import type { LoadPlan, SpecPlan } from '../analysis/plan';
import { lineAndColumn } from '../analysis/position';
import { Refusal } from '../failure';
import { Place } from '../sources/place';
import { code, listed } from '../words';

export interface SpecFile {
  /** Absolute. */
  path: string;
  text: string;
  /** What messages call it; its file name otherwise. */
  label?: string;
}

/** A spec with what it means and where it leads. */
export class Spec {
  readonly plan: SpecPlan;
  readonly place: Place;
  private readonly errors: Diagnostic[];

  /** Takes a spec with mistakes too, for what can be made of it. */
  constructor(readonly file: SpecFile) {
    const { plan, diagnostics } = compile(file.text);
    this.plan = plan;
    this.place = new Place(path.dirname(file.path));
    this.errors = diagnostics.filter(({ severity }) => severity === 'error');
  }

  get warehousePath(): string {
    const { warehouse } = this.plan;
    return warehouse === undefined
      ? path.join(this.place.folder, `${path.parse(this.file.path).name}.duckdb`)
      : this.place.resolve(warehouse);
  }

  /** How the warehouse knows the spec. */
  get owner(): string {
    return new Place(path.dirname(this.warehousePath)).relative(this.file.path);
  }

  /** The loads to run: all, or those that are named. Refuses a spec or a call that is wrong. */
  loadsToRun(names: string[] = []): LoadPlan[] {
    if (this.errors.length > 0)
      throw new Refusal(this.errors.map((error) => describeDiagnostic(this.file, error)).join('\n'));
    const known = this.plan.loads.map(({ name }) => name);
    const wanted = names.map((name) => name.toLowerCase());
    const unknown = wanted.find((name) => !known.includes(name));
    if (unknown !== undefined) {
      throw new Refusal(
        `${labelOf(this.file)} has no load \`${unknown}\`.${didYouMean(unknown, known, `It has ${listed(known.map(code))}.`)}`,
      );
    }
    const loads = this.plan.loads.filter(({ name }) => wanted.length === 0 || wanted.includes(name));
    // A variable that is not set is a fault of the call, and is best met before anything runs.
    for (const { source, keysFrom } of loads)
      for (const { path } of keysFrom ? [source, keysFrom] : [source]) this.place.split(path);
    for (const upstream of loads.flatMap((load) => [load.upstream, load.keysUpstream])) {
      if (upstream?.kind === 'database' && this.place.addressOf(upstream.connection) === this.warehousePath)
        throw new Refusal(
          `The connection \`${upstream.connection.name}\` leads to the spec's own warehouse. Name another file for the tables, as in \`warehouse 'loaded.duckdb'\`.`,
        );
    }
    return loads;
  }
}

export function warehousePath(file: SpecFile): string {
  return new Spec(file).warehousePath;
}

export function describeDiagnostic(file: SpecFile, { start, severity, message, code }: Diagnostic): string {
  const { line, column } = lineAndColumn(file.text, start);
  return `${labelOf(file)}:${line}:${column}: ${severity}: ${message} [${code}]`;
}

function labelOf({ label, path: absolute }: SpecFile): string {
  return label ?? path.basename(absolute);
}
