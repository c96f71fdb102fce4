// Temporary files carry their process's id, so that a later process can clear up after a kill.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Failure } from '../failure';

const SCRATCH = /^loadspec-scratch-(?<owner>\d+)-/;
const DRAFT = /^\.(?<name>.+)\.loadspec-(?<owner>\d+)\.tmp$/s;
const inUse = new Set<string>();

/** A private folder for temporary files. */
export class Scratch {
  readonly folder = makeFolder();
  private files = 0;

  newPath(extension: string): string {
    return path.join(this.folder, `${++this.files}.${extension}`);
  }

  remove(): void {
    discard(this.folder);
  }
}

function makeFolder(): string {
  try {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), `loadspec-scratch-${process.pid}-`));
    inUse.add(folder);
    return folder;
  } catch (error) {
    throw scratchFailure(`cannot be written to (${(error as NodeJS.ErrnoException).code})`);
  }
}

export function scratchFailure(trouble: string): Failure {
  return new Failure(
    `The folder for temporary files, ${os.tmpdir()}, ${trouble}. Mend that, or name another in TMPDIR (on Windows, TEMP).`,
  );
}

export function isInScratch(file: string): boolean {
  return file.split(/[\\/]/).some((name) => SCRATCH.test(name));
}

/** Gives `work` a hidden name beside `file`, under which to write it before anyone can see it. */
export async function withDraft<Result>(file: string, work: (draft: string) => Promise<Result>): Promise<Result> {
  const { dir, base } = path.parse(file);
  const draft = path.join(dir, `.${base}.loadspec-${process.pid}.tmp`);
  fs.mkdirSync(dir, { recursive: true });
  removeAbandoned(dir);
  inUse.add(draft);
  try {
    return await work(draft);
  } finally {
    discard(draft);
  }
}

/** The file that a draft was to become. Any other is itself. */
export function meantAs(file: string): string {
  const name = DRAFT.exec(path.basename(file))?.groups?.name;
  return name === undefined ? file : path.join(path.dirname(file), name);
}

/** Puts a draft in a place that is free, and says whether it was. Unlike a rename, a link fails where the name is taken. */
export function placeAsNew(draft: string, file: string): boolean {
  try {
    fs.linkSync(draft, file);
    return true;
  } catch {
    // The name is taken, or this is one of the shared drives that have no links: there an empty file holds the name.
    try {
      fs.closeSync(fs.openSync(file, 'wx'));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
      throw error;
    }
    fs.renameSync(draft, file);
    return true;
  }
}

/** For a process that ends in the middle of its work. */
export function removeTemporaryFiles(): void {
  inUse.forEach(discard);
}

/** Removes from a folder what killed processes left there. */
export function removeAbandoned(folder: string): void {
  for (const name of namesIn(folder)) {
    const owner = Number((SCRATCH.exec(name) ?? DRAFT.exec(name))?.groups?.owner);
    if (!(owner > 0)) continue;
    const file = path.join(folder, name);
    // In a container, every run may get the same id.
    if (owner === process.pid ? !inUse.has(file) : !isRunning(owner)) discard(file);
  }
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}

function discard(file: string): void {
  inUse.delete(file);
  try {
    fs.rmSync(file, { recursive: true, force: true });
  } catch {
    // It is another user's, or still open on Windows. That must not fail the work, and a later process tries again.
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
