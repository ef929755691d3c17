function* choose<T>(members: readonly T[], count: number): Generator<T[]> {
  const picks = Array.from({ length: count }, (_, index) => index);
  for (;;) {
    const place = picks.findLastIndex((pick, index) => pick < members.length - count + index);
    if (place < 0) return;
    const from = (picks[place] as number) + 1;
    for (let index = place; index < count; index++) picks[index] = from + index - place;
    yield picks.map((pick) => members[pick] as T);
  }
}

/** Every way to take `count` members, the earliest first. The first way reads no more members than it takes. */
export function* combinations<T>(source: Iterable<T>, count: number): Generator<T[]> {
  const rest = source[Symbol.iterator]();
  const members: T[] = [];
  while (members.length < count) {
    const next = rest.next();
    if (next.done) return;
    members.push(next.value);
  }
  yield [...members];
  if (count === 0) return;
  for (let next = rest.next(); !next.done; next = rest.next()) members.push(next.value);
  yield* choose(members, count);
}
