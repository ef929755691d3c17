import type { Period } from '../../format/time.ts';
import type { Row } from '../geometry/bars.ts';

export const PAGE_ROWS = 40;

/** A fling passes over many pages. Only so many are asked for at once, and then those that it stopped on. */
const MAX_LOADING = 2;

export type LoadPage = (offset: number, period: Period) => Promise<Row[]>;

/** The rows of one arrangement, loaded as they come into sight. A stale page is shown until its successor is in. */
export class RowPages {
  /** What the last load threw, until one succeeds. */
  error: unknown;
  private readonly load: LoadPage;
  private readonly onChange: () => void;
  private readonly pages = new Map<number, Row[]>();
  /** The pages that were asked for since the last change, whatever came of it. */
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

  /** The offset of a row that is loaded. */
  offsetOf(name: string): number | undefined {
    for (const [page, rows] of this.pages) {
      const index = rows.findIndex((row) => row.name === name);
      if (index >= 0) return page * PAGE_ROWS + index;
    }
    return undefined;
  }

  /** The most urgent offsets come first. */
  request(offsets: readonly number[], period: Period): void {
    if (period.start !== this.period.start || period.end !== this.period.end) this.asked.clear();
    this.period = period;
    this.requestedPages = [...new Set(offsets.map((offset) => Math.floor(offset / PAGE_ROWS)))];
    this.loadRequested();
  }

  /** Resolves once what is wanted has been loaded again. */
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
