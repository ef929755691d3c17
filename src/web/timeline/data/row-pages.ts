import type { Period } from '../../format/time.ts';
import type { Row } from '../geometry/bars.ts';

export const PAGE_ROWS = 40;

/** Few pages load at once, so that after a fast scroll the visible ones do not wait behind the rest. */
const MAX_LOADING = 2;

export type LoadPage = (offset: number, period: Period) => Promise<Row[]>;

/**
 * Caches the rows for one filter and grouping, and loads pages as they become visible. A stale page is shown
 * until the new one arrives.
 */
export class RowPages {
  /** The error of the last load, until a load succeeds. */
  error: unknown;
  private readonly load: LoadPage;
  private readonly onChange: () => void;
  private readonly pages = new Map<number, Row[]>();
  /** The pages that were fetched since the last change, successfully or not. */
  private readonly asked = new Set<number>();
  private readonly loading = new Map<number, Promise<void>>();
  private requestedPages: readonly number[] = [];
  private period: Period = { start: 0, end: 0 };

  constructor(load: LoadPage, onChange: () => void) {
    this.load = load;
    this.onChange = onChange;
  }

  at(offset: number): Row | undefined {
    return this.pages.get(Math.floor(offset / PAGE_ROWS))?.[offset % PAGE_ROWS];
  }

  /** Returns the offset of a provider's row, if it is loaded. */
  offsetOf(name: string): number | undefined {
    for (const [page, rows] of this.pages) {
      const index = rows.findIndex((row) => row.name === name);
      if (index >= 0) return page * PAGE_ROWS + index;
    }
    return undefined;
  }

  /** Sets the rows to load, and the period to load them for. Put the most urgent offsets first. */
  request(offsets: readonly number[], period: Period): void {
    if (period.start !== this.period.start || period.end !== this.period.end) this.asked.clear();
    this.period = period;
    this.requestedPages = [...new Set(offsets.map((offset) => Math.floor(offset / PAGE_ROWS)))];
    this.loadRequested();
  }

  /** Resolves once the requested pages have been loaded again. */
  async refresh(): Promise<void> {
    this.asked.clear();
    this.loadRequested();
    await Promise.all(this.loading.values());
    await Promise.all(this.loading.values());
  }

  private loadRequested(): void {
    for (const page of this.requestedPages) {
      if (this.loading.size < MAX_LOADING && !this.asked.has(page) && !this.loading.has(page))
        this.loading.set(page, this.loadPage(page));
    }
  }

  private async loadPage(page: number): Promise<void> {
    this.asked.add(page);
    try {
      this.pages.set(page, await this.load(page * PAGE_ROWS, this.period));
      this.error = undefined;
    } catch (error) {
      this.error = error;
    }
    this.loading.delete(page);
    this.loadRequested();
    this.onChange();
  }
}
