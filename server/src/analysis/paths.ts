import { SPEC_LIMITS } from '../limits';
import { NamePattern, splitPattern } from './pattern';

/** Whether a path can match several files. */
export function isPattern(path: string): boolean {
  return /[*?{]/.test(withoutVariable(path));
}

/** Whether a path has a `{…}` date, which gives `file_date`. */
export function isDated(path: string): boolean {
  return withoutVariable(path).includes('{');
}

/** `$INBOX/a.csv` and `${INBOX}/a.csv` both leave `/a.csv`. */
export function withoutVariable(path: string): string {
  return path.replace(/^\$(?:\w+|\{\w+\})/, '');
}

/** One spelling for the ways to write a path, as far as its text tells. Some file systems ignore letter case. */
export function plainPath(path: string): string {
  return stepsOf(path).join('/').toLowerCase();
}

function stepsOf(path: string): string[] {
  const steps: string[] = [];
  for (const step of path.replace(/^\$\{(\w+)\}/, '$$$1').split(/[/\\]+/)) {
    if (step === '..' && !['..', undefined].includes(steps.at(-1))) steps.pop();
    else if (step !== '.') steps.push(step);
  }
  return steps;
}

/** Whether a source's path or pattern would find a file, by their texts alone. */
export function mayMatch(pattern: string, path: string): boolean {
  if (Math.max(pattern.length, path.length) > SPEC_LIMITS.path) return false;
  const [segments, names] = [splitPattern(stepsOf(pattern).join('/')), stepsOf(path)];
  return (
    segments.length === names.length &&
    segments.every((segment, index) => new NamePattern(segment).match(names[index] ?? ''))
  );
}

export function isOnS3(path: string): boolean {
  return /^s3:\/\//i.test(path);
}
