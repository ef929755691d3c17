const SHORT_ID_LENGTH = 8;

export interface Named {
  readonly id: string;
  readonly name: string | null;
}

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}

/** `pretrain (3f9c2a1b)`, or the short id alone. */
export function titleOf({ id, name }: Named): string {
  return name === null ? shortId(id) : `${name} (${shortId(id)})`;
}
