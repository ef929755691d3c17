// Puts a waitlist entry into words, and tells who may approve it.
import type { Me, WaitlistEntry } from '../../client/index.ts';
import { roleIn } from '../../model/people.ts';
import { capitalised } from '../format/text.ts';
import { durationText } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';

export function entryStatusText(entry: WaitlistEntry): string {
  const { status, waitingFor, position, approver, project, isChange } = entry;
  if (status !== 'waiting') return status === 'booked' && isChange ? 'Granted' : capitalised(status);
  if (waitingFor === 'room') return `Waiting for room, at position ${position}`;
  return `Waiting for approval by ${approver === 'lead' ? `a lead of ${project}` : 'an administrator'}`;
}

export function entryWindowText(entry: WaitlistEntry, zone: Zone): string {
  const { earliest, status, start, end, duration } = entry;
  if (!earliest || status === 'booked') return zone.window(start, end);
  return `${duration ? durationText(duration) : 'Until released'}, at the earliest start from ${zone.dayAndTime(start)} on`;
}

/** A lead approves only what a lead may waive, and only for someone else. */
export function mayApprove(me: Me, entry: WaitlistEntry): boolean {
  if (entry.waitingFor !== 'approval') return false;
  const isOwn = entry.askedBy === me.actor || (me.user !== null && entry.user === me.user);
  return me.admin || (entry.approver === 'lead' && roleIn(me, entry.project) === 'lead' && !isOwn);
}
