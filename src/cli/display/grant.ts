import type { Grant } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import type { Column } from '../../terminal/output.ts';
import { shortId } from './title.ts';
import { amountsText } from './values.ts';

export function grantColumns(clock: Clock): Column<Grant>[] {
  const at = (time: string | null | undefined): string => (time ? clock.local(time) : '');
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'PROVIDER', cell: ({ provider }) => provider },
    { title: 'FOR', cell: ({ lease, job = '' }) => `${lease ? 'lease' : 'job'} ${shortId(lease ?? job)}` },
    { title: 'HOLDER', cell: ({ user, project }) => (user === null ? project : `${user} in ${project}`) },
    { title: 'HOLDS', cell: ({ whole, resources }) => (whole ? 'the host' : amountsText(resources)) },
    { title: 'WANTED', cell: ({ want }) => want },
    { title: 'REPORTED', cell: ({ state, busy }) => [state, busy && 'busy'].filter(Boolean).join(', ') },
    { title: clock.titled('START'), cell: ({ start }) => at(start) },
    { title: 'UNTIL', cell: ({ deadline, end }) => at(deadline ?? end) },
    { title: 'MESSAGE', cell: ({ message }) => message ?? '', optional: true },
  ];
}
