// Tracks which lines of the timeline are visible.
import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { route, setQuery, useRoute } from '../../state/router.ts';
import { SETTLE_MS } from '../data/url-state.ts';
import { LINE_PIXELS } from '../geometry/lines.ts';
import { clamp } from '../geometry/viewport.ts';

interface Size {
  readonly width: number;
  readonly height: number;
}

/** Calls back with an element's size before it is first painted, and whenever that changes. */
export function useResizeObserver(
  element: RefObject<HTMLElement | null>,
  onSize: (size: Size) => void,
): void {
  useLayoutEffect(() => {
    const { current } = element;
    if (!current) return undefined;
    const measure = (): void => onSize({ width: current.clientWidth, height: current.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(current);
    measure();
    return () => observer.disconnect();
  }, []);
}

function lineInUrl(): number {
  return Math.max(0, Math.floor(Number(route.value.query.get('row'))) || 0);
}

/** Returns the first and the last visible line. The first is kept in the URL, as `row`. */
export function useVisibleLines(
  scroller: RefObject<HTMLElement | null>,
  hasLines: boolean,
): [first: number, last: number] {
  useRoute();
  const addressed = lineInUrl();
  const [first, setFirst] = useState(addressed);
  const [heightPixels, setHeight] = useState(0);
  useResizeObserver(scroller, ({ height }) => setHeight(height));
  useLayoutEffect(() => {
    const { current } = scroller;
    if (!current || !hasLines) return;
    const lineNow = (): number => Math.floor(current.scrollTop / LINE_PIXELS);
    if (lineNow() !== addressed) current.scrollTop = addressed * LINE_PIXELS;
    setFirst(lineNow());
  }, [addressed, hasLines]);
  useEffect(() => {
    const { current } = scroller;
    if (!current) return undefined;
    let timer: number | undefined;
    const follow = (): void => {
      const line = Math.max(0, Math.floor(current.scrollTop / LINE_PIXELS));
      setFirst(line);
      clearTimeout(timer);
      timer = window.setTimeout(() => setQuery({ row: line || null }), SETTLE_MS);
    };
    current.addEventListener('scroll', follow);
    return () => {
      clearTimeout(timer);
      current.removeEventListener('scroll', follow);
    };
  }, []);
  return [first, first + Math.ceil(heightPixels / LINE_PIXELS)];
}

export function scrollToLine(scroller: HTMLElement, line: number): void {
  scroller.scrollTop = clamp(
    scroller.scrollTop,
    (line + 1) * LINE_PIXELS - scroller.clientHeight,
    line * LINE_PIXELS,
  );
}
