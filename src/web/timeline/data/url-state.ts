import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatDuration, parseDuration } from '../../../model/time/durations.ts';
import { DAY, instantOf, type Period, secondsOf } from '../../format/time.ts';
import type { Zone } from '../../format/zone.ts';
import { useNow } from '../../state/clock.ts';
import { useZone } from '../../state/preferences.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import type { Group } from '../geometry/lines.ts';
import { cellAt, stepFor, WEEK } from '../geometry/time-steps.ts';
import { clamp, clampViewLength, lengthOf } from '../geometry/viewport.ts';

/** Browsers ration changes to the address, so a pan or a scroll is written once it rests. */
export const SETTLE_MS = 250;

/** As `group`, it means none. No label begins so. */
export const UNGROUPED = '-';

const LATEST_START = secondsOf('9000-01-01T00:00:00Z');

function parseLength(text: string | null): number {
  try {
    return clampViewLength(parseDuration(text ?? ''));
  } catch {
    return WEEK;
  }
}

/** An instant, or a local date with or without a time. */
export function parseStart(text: string, zone: Zone): number | undefined {
  const noon = zone.fromInput(`${text}T12:00`);
  const local = noon === undefined ? zone.fromInput(text) : cellAt(zone, noon, DAY).start;
  const start = local ?? (/(?:Z|[+-]\d\d:\d\d)$/.test(text) ? Math.round(secondsOf(text)) : Number.NaN);
  return Number.isNaN(start) ? undefined : clamp(start, 0, LATEST_START);
}

/** A round time that puts now a little way into a view of this length. */
function startForToday(zone: Zone, now: number, seconds: number): number {
  return cellAt(zone, now - Math.round(seconds / 50), stepFor(1, seconds / 12)).start;
}

interface ShownPeriod {
  readonly view: Period;
  show(view: Period): void;
  showToday(): void;
}

/** The period on show: `from` and `span`. Without `from` it follows today. */
export function useShownPeriod(): ShownPeriod {
  const { query } = useRoute();
  const [zone, now] = [useZone(), useNow()];
  const [moving, setMoving] = useState<Period>();
  const timer = useRef<number>(undefined);
  const [from, seconds] = [query.get('from') ?? '', parseLength(query.get('span'))];
  const start = useMemo(
    () => parseStart(from, zone) ?? startForToday(zone, now, seconds),
    [from, zone, now, seconds],
  );
  const addressed = useMemo(() => ({ start, end: start + seconds }), [start, seconds]);
  useEffect(() => () => clearTimeout(timer.current), []);
  const write = (view: Period, from: string | null): void => {
    clearTimeout(timer.current);
    setQuery({ from, span: formatDuration(lengthOf(view)) });
    setMoving(undefined);
  };
  const show = (view: Period): void => {
    setMoving(view);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => write(view, instantOf(view.start)), SETTLE_MS);
  };
  const view = moving ?? addressed;
  return { view, show, showToday: () => write(view, null) };
}

interface Folding {
  isOpen(group: Group): boolean;
  toggle(group: Group): void;
}

/** `closed` lists the groups that are folded. With `closed=*` all are, but those that `open` lists. */
export function useFolding(): Folding {
  const { query } = useRoute();
  const areClosed = query.get('closed') === '*';
  const name = areClosed ? 'open' : 'closed';
  const text = query.get(name) ?? '';
  return useMemo(() => {
    const listed = new Set(text.split(',').filter(Boolean));
    // Neither mark can come out of the encoding.
    const wordFor = ({ value }: Group): string =>
      value === null ? '/' : encodeURIComponent(value).replaceAll('*', '%2A') || ':';
    return {
      isOpen: (group) => listed.has(wordFor(group)) === areClosed,
      toggle(group) {
        const next = new Set(listed);
        if (!next.delete(wordFor(group))) next.add(wordFor(group));
        setQuery({ [name]: [...next].join(',') });
      },
    };
  }, [areClosed, name, text]);
}
