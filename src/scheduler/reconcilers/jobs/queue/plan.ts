import type { Job } from '../../../../model/job.ts';
import type { View } from '../../../state/draft.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { Entry, Lane } from '../../../state/waiting.ts';
import { earlier, type Front, frontOf } from './heads.ts';
import type { Hold } from './holds.ts';
import { type Opening, openingFor } from './opening.ts';

const MAX_HEADS = 16;
const MAX_HEADS_IN_LANE = 4;
/** A head that starts later than this does not keep the next job of its lane from being a head too. */
const FAR_OFF_SECONDS = 7 * 86_400;

/** The heads of the queue, taken in order, and what is held for those that cannot start. */
export class Plan {
  readonly heads: Job[] = [];
  readonly holds = new Map<Schedule, Hold[]>();
  private readonly view: View;
  private readonly fronts: Map<Lane, Front | undefined>;
  private readonly stuck = new Map<Lane, Entry[]>();

  constructor(view: View, lanes: readonly Lane[]) {
    this.view = view;
    this.fronts = new Map(lanes.map((lane) => [lane, frontOf(view, lane)]));
  }

  /** The next head, until `reserve` is called for it. */
  next(): Front | undefined {
    return this.heads.length < MAX_HEADS ? [...this.fronts.values()].reduce(earlier, undefined) : undefined;
  }

  /** Holds the first opening for a head that cannot start now. */
  reserve({ lane, entry }: Front): Opening | null {
    const { view, holds } = this;
    // One with a claim has its place already.
    const opening = entry.job.claim ? null : openingFor(view, entry.job, holds);
    this.heads.push(entry.job);
    for (const [schedule, load] of opening?.loads ?? []) {
      const hold = { head: entry.job, start: (opening as Opening).start, load };
      holds.set(schedule, [...(holds.get(schedule) ?? []), hold]);
    }
    const stuck = [...(this.stuck.get(lane) ?? []), entry];
    const isFarOff = !opening || opening.start > view.now + FAR_OFF_SECONDS;
    this.stuck.set(lane, stuck);
    this.fronts.set(
      lane,
      isFarOff && stuck.length < MAX_HEADS_IN_LANE ? frontOf(view, lane, stuck) : undefined,
    );
    return opening;
  }
}
