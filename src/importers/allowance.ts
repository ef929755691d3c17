import { IMPORT_BOUNDS } from './bounds.ts';
import { refuse } from './problems.ts';

/** Ranges, defaults and aliases let a short file stand for a huge one. Written out, it must fit the same bound. */
export class Allowance {
  private left: number = IMPORT_BOUNDS.fileBytes;
  private readonly shorthand: string;

  constructor(shorthand: string) {
    this.shorthand = shorthand;
  }

  spend(characters: number, place?: string): void {
    this.left -= characters;
    if (this.left >= 0) return;
    const most = `${IMPORT_BOUNDS.fileBytes / 2 ** 20} MiB`;
    refuse(`with its ${this.shorthand} written out, the file is over ${most}; split it`, place);
  }
}
