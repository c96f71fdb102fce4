import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'dotenv';
import { withoutVariable } from '../analysis/paths';
import type { Connection } from '../analysis/plan';
import { Refusal } from '../failure';

/** Where a spec's paths lead: from its folder, or from a variable. */
export class Place {
  constructor(readonly folder: string) {}

  /** A variable's value is never a pattern, so it comes apart from the rest. */
  split(written: string): { start: string; rest: string } {
    const rest = withoutVariable(written);
    const name = written.slice(0, written.length - rest.length).replace(/[${}]/g, '');
    return { start: name ? this.variable(name, `The path '${written}'`) : '', rest };
  }

  resolve(written: string): string {
    const { start, rest } = this.split(written);
    return path.resolve(this.folder, start + rest.replaceAll('\\', '/'));
  }

  /** How a path is shown and recorded. */
  relative(absolute: string): string {
    return path.relative(this.folder, absolute).split(path.sep).join('/');
  }

  /** From the environment, or else from the `.env` beside the spec. */
  lookUp(name: string): string | undefined {
    const file = path.join(this.folder, '.env');
    return process.env[name] || (fs.existsSync(file) ? parse(fs.readFileSync(file))[name] : undefined) || undefined;
  }

  /** A connection's URL, or the absolute path of its file. A URL may hold a secret. */
  addressOf({ name, kind, address }: Connection): string {
    const isFile = kind === 'sqlite' || kind === 'duckdb';
    if ('written' in address) return isFile ? this.resolve(address.written) : address.written;
    const value = this.variable(address.variable, `The connection \`${name}\``);
    return isFile ? path.resolve(this.folder, value) : value;
  }

  private variable(name: string, user: string): string {
    const value = this.lookUp(name);
    if (value) return value;
    throw new Refusal(
      `${user} needs the variable ${name}. Set it in the environment, or in a \`.env\` file beside the spec.`,
    );
  }
}
