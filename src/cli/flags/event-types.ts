import type { Option } from 'commander';
import { EVENT_TYPES, type EventType } from '../../model/change.ts';
import { ParseError } from '../../model/refusal.ts';
import { flag, words } from '../../terminal/flags.ts';

function types(text: string, previous: EventType[] = []): EventType[] {
  const named = words(text).flatMap((word) => {
    const found = EVENT_TYPES.filter(
      (type) => type === word || type.startsWith(`${word.replace(/\.\*$/, '')}.`),
    );
    if (found.length > 0) return found;
    throw new ParseError(`${JSON.stringify(word)} is not one of ${EVENT_TYPES.join(', ')}`);
  });
  return [...new Set([...previous, ...named])];
}

export function typeFlag(): Option {
  return flag(
    '-t, --type <types>',
    'only these, such as lease.active, or all of lease, job or provider',
    types,
  );
}
