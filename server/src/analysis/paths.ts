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

export function isOnS3(path: string): boolean {
  return /^s3:\/\//i.test(path);
}
