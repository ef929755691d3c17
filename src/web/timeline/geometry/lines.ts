import type { CalendarGroups } from '../../../client/index.ts';

export type Group = CalendarGroups['groups'][number];

/** Headings and rows are all this high, so that finding the visible ones is a division. */
export const LINE_PIXELS = 40;

export interface Section extends Group {
  readonly isOpen: boolean;
  readonly firstLine: number;
  /** The place of its first row in the server's list. */
  readonly firstOffset: number;
}

export type Line =
  { readonly index: number; readonly section: Section } | { readonly index: number; readonly offset: number };

/** The lines of a timeline, worked out from the groups' sizes alone. */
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

  /** The group that a line is in. */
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

  /** The line of a row, unless its group is folded. */
  lineOf(offset: number): number | undefined {
    const section = this.sections.findLast(({ firstOffset }) => firstOffset <= offset);
    return section?.isOpen ? section.firstLine + this.headings + offset - section.firstOffset : undefined;
  }

  /** From `first` to `last`, both included, as far as they exist. */
  between(first: number, last: number): Line[] {
    return Array.from({ length: last - first + 1 }, (_, step) => this.at(first + step) ?? []).flat();
  }
}
