/** A password may hold `/`, `?` and `@` unescaped, so this goes by the text, where a URL parser would misread it. */
const BEFORE_HOST = /:\/\/[^:/[]*:(?:[^?]+@|(?!\d+(?:[/?]|$)).+@)/s;
const AS_PARAMETER = /(?:^|[?&;\s])\w*(?:password\d?|passwd|pwd|passphrase)\s*=\s*[^&;\s]/i;

/** Whether an address holds a password: in a URL before its host or as a parameter, or among `key=value` pairs. */
export function hasPassword(address: string): boolean {
  return BEFORE_HOST.test(address) || AS_PARAMETER.test(address);
}

/** `postgres` for `postgres://…`. One letter is a drive. */
export function schemeOf(address: string): string | undefined {
  return /^([a-z][a-z0-9+.-]+):\/\//i.exec(address)?.[1]?.toLowerCase();
}
