import type { Caller } from '../../../model/people.ts';
import {
  asReported,
  graceEndOf,
  type Hardware,
  hardwareOf,
  isDown,
  itemNamesOf,
  itemsOf,
  type Loss,
  type NumaCell,
  type Provider,
} from '../../../model/provider.ts';
import { isSame } from '../../../model/values/patch.ts';
import type { Draft, View } from '../../state/draft.ts';

/**
 * The grace of a provider whose driver reports it down or smaller. The provider keeps its earlier hardware, so
 * that running work stays, and lists what was reported as `losses`. A loss takes effect only once it has lasted.
 */

/** A provider that goes on shrinking is timed in at most this many steps. */
const MOST_LOSSES = 8;

type Condition = Omit<Loss, 'since'>;

/** Whether `a` has nothing that `b` lacks. */
function isWithin(a: Condition, b: Condition): boolean {
  if (a.isDown || b.isDown) return a.isDown;
  const [own, others] = [itemsOf(a), itemsOf(b)];
  const hasItems = (className: string): boolean => {
    const names = new Set(itemNamesOf(others, className));
    return itemNamesOf(own, className).every((name) => names.has(name));
  };
  const hasCell = ({ cpus, memory }: NumaCell, index: number): boolean => {
    const cell = b.numa[index];
    return cell !== undefined && memory <= cell.memory && cpus.every((cpu) => cell.cpus.includes(cpu));
  };
  return (
    Object.entries(a.resources).every(([name, amount]) => amount <= (b.resources[name] ?? 0)) &&
    Object.keys(own).every(hasItems) &&
    a.numa.every(hasCell)
  );
}

/**
 * Returns the losses after a new report. Each loss has its own clock, so that a brief outage does not inherit
 * the age of an earlier, smaller loss. What has come back is taken out of the older losses.
 */
function lossesAfter(kept: Hardware, earlier: readonly Loss[], latest: Loss): Loss[] {
  const lasting = earlier.flatMap((loss) => {
    if (isWithin(loss, latest)) return { ...latest, since: loss.since };
    return isWithin(latest, loss) ? loss : [];
  });
  const losses: Loss[] = [];
  for (const loss of [...lasting, latest])
    if (!isWithin(losses.at(-1) ?? { ...kept, isDown: false }, loss)) losses.push(loss);
  return losses.length > MOST_LOSSES ? losses.toSpliced(-2, 1) : losses;
}

/**
 * Returns a written provider with its grace begun, continued or ended. Only a driver's word gets a grace:
 * - Hardware that an administrator changes takes effect at once.
 * - So does an administrator's `down`. A write that only repeats what it read changes nothing.
 */
export function withGrace(
  { now }: View,
  caller: Caller,
  stored: Provider | undefined,
  written: Provider,
  isSetDown: boolean,
): Provider {
  const atOnce = { ...written, losses: [] };
  if (!stored || isDown(stored) || written.driver !== stored.driver || written.downGraceSeconds === 0)
    return atOnce;
  const hardware = hardwareOf(written);
  const isReportedDown = written.status === 'down';
  const byAdministrator = caller.driver === undefined;
  if (byAdministrator && isReportedDown && (isSetDown || stored.status !== 'down')) return atOnce;
  const isEdited = byAdministrator && !isSame(hardware, hardwareOf(asReported(stored)));
  const kept = isEdited ? hardware : hardwareOf(stored);
  const losses = lossesAfter(kept, stored.losses, { ...hardware, isDown: isReportedDown, since: now });
  return losses.length > 0 ? { ...written, ...kept, losses } : atOnce;
}

/** Lets the losses that have outlasted the grace take effect. Healing and reclaim then act on them. */
export function applyLastingLosses(draft: Draft, provider: Provider): Provider {
  const lasting = provider.losses.filter((loss) => graceEndOf(provider, loss) <= draft.now);
  const worst = lasting.at(-1);
  if (!worst) return provider;
  const losses = provider.losses.slice(lasting.length);
  return draft.revise('providers', { ...provider, ...hardwareOf(worst), losses }, 'provider.updated');
}
