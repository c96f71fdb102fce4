/** The column name that a header, or a name in a spec, stands for: `Claim ID` is `claim_id`. */
export function columnName(header: string): string {
  return header
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
}

/** Names with the same loose form match: `ClaimId` is `claim_id` too. */
export function looseName(name: string): string {
  return columnName(name).replaceAll('_', '');
}

/** Column names, kept so that finding what a name means costs the same among thousands. */
export class NameIndex {
  private readonly byLooseName = new Map<string, string[]>();

  constructor(names: Iterable<string> = []) {
    for (const name of names) this.add(name);
  }

  add(name: string): void {
    this.byLooseName.set(name.replaceAll('_', ''), [...this.alike(name), name]);
  }

  remove(name: string): void {
    const others = this.alike(name).filter((other) => other !== name);
    this.byLooseName.set(name.replaceAll('_', ''), others);
  }

  match(name: string): string | undefined {
    return matchName(name, this.alike(columnName(name)));
  }

  private alike(name: string): string[] {
    return this.byLooseName.get(name.replaceAll('_', '')) ?? [];
  }
}

/** The candidate that `name` means: the exact one, or else the only one that differs in `_` alone. */
export function matchName(name: string, candidates: readonly string[]): string | undefined {
  const exact = columnName(name);
  if (candidates.includes(exact)) return exact;
  const loose = looseName(exact);
  const matches = candidates.filter((candidate) => candidate.replaceAll('_', '') === loose);
  return matches.length === 1 ? matches[0] : undefined;
}
