// An administrator's urgent booking: its flag, and the leases that it would cancel.
import { Option } from 'commander';
import type { Forecast, Lease, LeaseRequest } from '../client/index.ts';
import type { Clock } from '../terminal/clock.ts';
import { usageFailure } from '../terminal/failure.ts';
import { table } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';
import { leaseColumns } from './display/lease.ts';
import { type ConfirmFlags, confirm, type Session } from './session.ts';

export interface DisplaceFlags {
  readonly displace?: boolean;
}

export function displaceFlag(description: string): Option {
  return new Option('--displace', `${description} (administrators)`);
}

export async function displacedLeases({ client }: Session, { displaces }: Forecast): Promise<Lease[]> {
  const leases: Lease[] = [];
  for (const id of displaces) leases.push(await client.leases.get(id));
  return leases;
}

/** `verb` completes "It … 2 leases". */
export function displacedLines(verb: string, leases: readonly Lease[], clock: Clock): string[] {
  if (leases.length === 0) return [];
  return [
    `It ${verb} ${counted(leases.length, 'lease')}. Each holder is told, and waits for the same window.`,
    '',
    ...table(leases, leaseColumns(clock)),
  ];
}

/**
 * Shows whom a booking would displace, and asks a person to confirm that. The calendar may change while they
 * think, so they are asked again if the booking would by then cancel a lease that they have not seen.
 */
export async function confirmDisplacing(
  session: Session,
  request: LeaseRequest,
  flags: ConfirmFlags,
): Promise<void> {
  if (!request.reason?.trim())
    throw usageFailure('--displace needs --reason, which is told to those who lose their leases.');
  const seen = new Set<string>();
  for (;;) {
    const forecast = await session.client.forecast({ ...request, suggestionLimit: 0 });
    if (!forecast.fits || forecast.displaces.every((id) => seen.has(id))) return;
    const leases = await displacedLeases(session, forecast);
    for (const line of [...displacedLines('will cancel', leases, session.clock), '']) session.hint(line);
    await confirm(session, flags, `Cancel ${counted(leases.length, 'lease')}, and book?`);
    for (const { id } of leases) seen.add(id);
  }
}
