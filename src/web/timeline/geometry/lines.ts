// A line is a group's heading or a provider's row. This file maps line numbers to both.
import type { CalendarGroups } from '../../../client/index.ts';

export type Group = CalendarGroups['groups'][number];

/** Every line has this height, so that a division finds the visible lines. */
export const LINE_PIXELS = 40;

export interface Section extends Group {
  readonly isOpen: boolean;
  readonly firstLine: number;
  /** The offset of the group's first row in the server's list. */
  readonly firstOffset: number;
}

export type Line =
  { readonly index: number; readonly section: Section } | { readonly index: number; readonly offset: number };

/** Computes the timeline's lines from the sizes of the groups alone, so no row needs to be loaded. */
export class Lines {
  readonly count: number;
  private readonly sections: Section[] = [];
  private readonly headings: number;

  constructor(groups: readonly Group[], hasHeadings: boolean, isOpen: (group: Group) => boolean) {
    this.headings = Number(hasHeadings);
    let [firstLine, firstOffset] = [0, 0];
    for (const group of groups) {
      const section = { isOpen: !hasHeadings || isOpen(group), firstLine, firstOffset, ...group };
      this.sections.push(section);
      firstLine += this.headings + (section.isOpen ? group.providers : 0);
      firstOffset += group.providers;
    }
    this.count = firstLine;
  }

  /** Returns the group that a line is in. */
  sectionAt(index: number): Section | undefined {
    if (index < 0 || index >= this.count) return undefined;
    let [low, high] = [0, this.sections.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.sections[middle] as Section).firstLine <= index) low = middle;
      else high = middle - 1;
    }
    return this.sections[low];
  }

  at(index: number): Line | undefined {
    const section = this.sectionAt(index);
    if (!section) return undefined;
    const within = index - section.firstLine - this.headings;
    return within < 0 ? { index, section } : { index, offset: section.firstOffset + within };
  }

  /** Returns the line of a row, or undefined if its group is folded. */
  lineOf(offset: number): number | undefined {
    const section = this.sections.findLast(({ firstOffset }) => firstOffset <= offset);
    return section?.isOpen ? section.firstLine + this.headings + offset - section.firstOffset : undefined;
  }

  /** Returns the lines that exist from `first` to `last`, both included. */
  between(first: number, last: number): Line[] {
    return Array.from({ length: last - first + 1 }, (_, step) => this.at(first + step) ?? []).flat();
  }
}
