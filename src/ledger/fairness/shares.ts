/**
 * Something scarce that lanes hold for a while. A lane may never hold more than it leaves free. So one alone
 * gets half, two get a third each, and however many are flooding, a lane that asks for little finds room.
 */
export class Shares {
  private readonly held = new Map<string, number>();
  private free: number;

  /** There is twice as much as one lane may hold. */
  constructor(mostPerLane: number) {
    this.free = 2 * mostPerLane;
  }

  hasRoomIn(lane: string, amount = 1): boolean {
    return (this.held.get(lane) ?? 0) + amount <= this.free - amount;
  }

  /** Takes an amount if there is room for it, and says whether there was. */
  take(lane: string, amount = 1): boolean {
    if (!this.hasRoomIn(lane, amount)) return false;
    this.add(lane, amount);
    return true;
  }

  giveBack(lane: string, amount = 1): void {
    this.add(lane, -amount);
  }

  private add(lane: string, amount: number): void {
    const held = (this.held.get(lane) ?? 0) + amount;
    if (held > 0) this.held.set(lane, held);
    else this.held.delete(lane);
    this.free -= amount;
  }
}
