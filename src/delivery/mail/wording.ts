import type { LetterKind } from '../../model/delivery.ts';
import { endOf, hasStarted, idleReleaseAt } from '../../model/lease.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { oneLine, placesOf, timeIn } from './details.ts';
import { brokenProviders } from './news.ts';
import type { Reader } from './readers.ts';
import type { Message } from './transport.ts';

/** What is the same in all of a site's mail. */
export interface Style {
  readonly timeZone: string;
  readonly publicUrl: string | undefined;
}

interface Occasion {
  readonly reader: Reader;
  /** Only in the warning to a holder. */
  readonly latestEnd: number | null;
  readonly style: Style;
}

/** `headline` follows the lease's name. `advice` is for the holder, and `request` is what others may ask of them. */
interface Story {
  readonly headline: string;
  readonly facts: readonly string[];
  readonly advice: string;
  readonly request?: string;
}

type Teller = (occasion: Occasion, at: (seconds: number) => string) => Story;

function command({ lease }: Reader, verb: string, ...words: string[]): string {
  return ['\n  leasehold leases', verb, lease.id, ...words].join(' ');
}

const ready: Teller = ({ reader }, at) => {
  const { end, renewBy, releaseIfIdleSeconds: idleSeconds } = reader.lease;
  return {
    headline: 'is ready',
    facts: [
      end === null ? 'It lasts until it is released.' : `It lasts until ${at(end)}.`,
      renewBy === null ? [] : `It ends at ${at(renewBy)} unless it is renewed.`,
      idleSeconds === null ? [] : `It is released if it is idle for ${formatDuration(idleSeconds)}.`,
    ].flat(),
    advice: `If you finish early, release it for others:${command(reader, 'release')}`,
  };
};

const ending: Teller = ({ reader, latestEnd }, at) => {
  const end = endOf(reader.lease);
  const extend = `To keep it longer:${command(reader, 'extend', '--by 1h --or-latest')}`;
  function advice(latest: number): string {
    if (latest === Infinity) return `As of now, nothing stands in the way of an extension.\n${extend}`;
    if (latest > end) return `As of now, the latest end that it could have is ${at(latest)}.\n${extend}`;
    return 'As of now, it cannot be extended. If you need more time, book another.';
  }
  return {
    headline: `ends at ${at(end)}`,
    facts: ['Save your work before then: whatever still runs may be stopped.'],
    advice: advice(latestEnd ?? end),
    request: 'extend it',
  };
};

const idle: Teller = ({ reader }, at) => {
  const { lease } = reader;
  return {
    headline: `is idle, and will be released at ${at(idleReleaseAt(lease) as number)}`,
    facts: [`Nothing has used it since ${at(lease.idleSince as number)}.`, 'To keep it, use it before then.'],
    advice: `If you no longer need it, release it now:${command(reader, 'release')}`,
  };
};

const degraded: Teller = ({ reader }, at) => {
  const { lease } = reader;
  const replace = command(reader, 'replace', brokenProviders(reader)[0] as string);
  return {
    headline: 'is degraded',
    facts: [
      'What is marked BROKEN has failed, has shrunk or is under maintenance.',
      hasStarted(lease) ? [] : `The lease still starts at ${at(lease.start)}.`,
      'It mends itself when capacity returns.',
    ].flat(),
    advice: `To see the cause, and to ask for another provider:${command(reader, 'show')}${replace}`,
    request: 'replace what is broken',
  };
};

const TELLERS: Readonly<Record<LetterKind, Teller>> = { ready, ending, idle, degraded };

export function wordsOf(kind: LetterKind, occasion: Occasion): Pick<Message, 'subject' | 'text'> {
  const { reader, style } = occasion;
  const { id, name, project, user } = reader.lease;
  const { headline, facts, advice, request } = TELLERS[kind](occasion, (time) =>
    timeIn(style.timeZone, time),
  );
  const subject = `Lease ${name === null ? id.slice(0, 8) : `"${oneLine(name)}"`} ${headline}`;
  const asking = request ? `${user ?? `A lead of ${project}`} may be able to ${request}.` : [];
  const paragraphs = [
    [`${subject}.`, ...facts].join('\n'),
    `${reader.isHolder ? 'It holds' : 'Your part of it'}:\n${placesOf(reader.allocations)}`,
    reader.isHolder ? advice : asking,
    style.publicUrl ? `${style.publicUrl}/#/leases/${id}` : [],
    `-- \nLeasehold sent this because ${reader.isHolder ? 'you hold' : 'you were handed part of'} this lease of the project ${project}.`,
  ];
  return { subject, text: `${paragraphs.flat().join('\n\n')}\n` };
}
