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
  const steps: string[] = [];
  for (const step of path.replace(/^\$\{(\w+)\}/, '$$$1').split(/[/\\]+/)) {
    if (step === '..' && !['..', undefined].includes(steps.at(-1))) steps.pop();
    else if (step !== '.') steps.push(step);
  }
  return steps.join('/').toLowerCase();
}

const WILDCARDS: Record<string, string> = { '*': '[^/]*', '?': '[^/]', '%b': '[a-z]+', '{': '', '}': '' };

/** Whether a source's path or pattern would find a file, by their texts alone. */
export function mayMatch(pattern: string, path: string): boolean {
  const source = plainPath(pattern).replace(/%[a-z](?=[^{]*\})|\*+|[^\w]/g, (piece) => {
    const wildcard = WILDCARDS[piece.startsWith('*') ? '*' : piece];
    return wildcard ?? (piece.length > 1 ? '\\d+' : `\\${piece}`);
  });
  return new RegExp(`^${source}$`).test(plainPath(path));
}

export function isOnS3(path: string): boolean {
  return /^s3:\/\//i.test(path);
}
