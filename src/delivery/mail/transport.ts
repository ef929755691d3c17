/** Plain text for one person. */
export interface Message {
  /** The same on every try. It becomes the part of the Message-ID before the `@`. */
  readonly id: string;
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}

/** The mail server works, but does not take this message: for good, or for now. */
export class Rejection extends Error {
  readonly isPermanent: boolean;

  constructor(message: string, isPermanent: boolean) {
    super(message);
    this.isPermanent = isPermanent;
  }
}

/** Resolves once the server has taken the message. Any error but a `Rejection` means that no mail gets through. */
export type Transport = (message: Message, signal: AbortSignal) => Promise<void>;
