// The parts of the timeline's state that are kept in the URL: the visible period and the folded groups.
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

/** Browsers limit how often the URL may change, so a pan or a scroll is written only after this pause. */
export const SETTLE_MS = 250;

/** The value of `group` in the URL for no grouping. No label's key begins with a hyphen. */
export const UNGROUPED = '-';

const LATEST_START = secondsOf('9000-01-01T00:00:00Z');

function parseLength(text: string | null): number {
  try {
    return clampViewLength(parseDuration(text ?? ''));
  } catch {
    return WEEK;
  }
}

/** Parses an instant, or a local date with or without a time. */
export function parseStart(text: string, zone: Zone): number | undefined {
  const noon = zone.fromInput(`${text}T12:00`);
  const local = noon === undefined ? zone.fromInput(text) : cellAt(zone, noon, DAY).start;
  const start = local ?? (/(?:Z|[+-]\d\d:\d\d)$/.test(text) ? Math.round(secondsOf(text)) : Number.NaN);
  return Number.isNaN(start) ? undefined : clamp(start, 0, LATEST_START);
}

/** Returns a round start time that puts now near the left of a view of this length. */
function startForToday(zone: Zone, now: number, seconds: number): number {
  return cellAt(zone, now - Math.round(seconds / 50), stepFor(1, seconds / 12)).start;
}

interface ShownPeriod {
  readonly view: Period;
  show(view: Period): void;
  showToday(): void;
}

/** Keeps the visible period in the URL's `from` and `span`. Without `from`, it follows today. */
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

/** The URL's `closed` lists the folded groups. With `closed=*` all are folded except those in `open`. */
export function useFolding(): Folding {
  const { query } = useRoute();
  const areClosed = query.get('closed') === '*';
  const name = areClosed ? 'open' : 'closed';
  const text = query.get(name) ?? '';
  return useMemo(() => {
    const listed = new Set(text.split(',').filter(Boolean));
    // `/` stands for no value and `:` for an empty one. The encoding of a real value can produce neither.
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
