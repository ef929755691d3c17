// A browser may refuse storage altogether. The page then only forgets what was chosen.

export function recall(name: string): string | null {
  try {
    return localStorage.getItem(`leasehold-${name}`);
  } catch {
    return null;
  }
}

/** Null forgets it. */
export function remember(name: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(`leasehold-${name}`);
    else localStorage.setItem(`leasehold-${name}`, value);
  } catch {
    return;
  }
}
