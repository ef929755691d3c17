// Listens to the notifications of Nova and Ironic. They only wake the driver, which then reads the cloud itself.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ChannelModel, connect } from 'amqplib';
import { usageFailure } from '../../terminal/failure.ts';
import { type Log, messageOf } from '../loop/backend.ts';

export const AMQP_VARIABLE = 'LEASEHOLD_OPENSTACK_AMQP_URL';

/** The publishers declare a queue for each level of the topic `leasehold`, which grows until someone consumes it. */
const QUEUES = ['leasehold.info', 'leasehold.warn', 'leasehold.error'];
/** A body is JSON inside JSON, so its quotes may be escaped. */
const WORTH_A_LOOK =
  /event_type\\?": ?\\?"(?:service\.\w+|flavor\.\w+|(?:aggregate|instance|baremetal\.node)\.[\w.]+\.(?:end|error))\\?"/;
const RETRY_MS = 5000;
/** On a busy cloud, all the notifications of this long cause one look. */
const QUIET_MS = 250;

/** Accepts the form of Nova's `transport_url` too, if it names one broker. */
export function amqpUrlOf(text: string): string {
  const url = text.trim().replace(/^rabbit:/, 'amqp:');
  if (
    /^amqps?:\/\//.test(url) &&
    URL.canParse(url) &&
    !new URL(url).username.includes(',') &&
    url.split('@').length <= 2
  )
    return url;
  throw usageFailure(
    `${AMQP_VARIABLE} is not the address of one broker; write it like amqp://USER:PASSWORD@HOST:5672/VHOST`,
  );
}

/** Consumes a queue once its publisher has declared it. Declaring it here with other options would break the publisher. */
async function consume(
  connection: ChannelModel,
  queue: string,
  onEvent: () => void,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const channel = await connection.createChannel();
    const ended = new Promise((resolve) => channel.on('error', () => {}).on('close', resolve));
    await channel
      .consume(
        queue,
        (message) => {
          // The broker sends null when the queue is deleted.
          if (message === null) void channel.close().catch(() => {});
          else if (WORTH_A_LOOK.test(message.content.toString())) onEvent();
        },
        { noAck: true },
      )
      .catch(() => {});
    await ended;
    await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
  }
}

/** Listens until the signal aborts, and connects again after a break. Polling covers the time between. */
export async function listenToNotifications(
  url: string,
  log: Log,
  wake: () => void,
  signal: AbortSignal,
): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let isPending = false;
  const onEvent = (): void => {
    isPending = timer !== undefined;
    if (isPending) return;
    wake();
    timer = setTimeout(() => {
      timer = undefined;
      if (isPending) onEvent();
    }, QUIET_MS).unref();
  };
  let lastTrouble: string | undefined;
  while (!signal.aborted) {
    const lost = new AbortController();
    try {
      const connection = await connect(url, { timeout: RETRY_MS });
      const close = (): void => void connection.close().catch(() => {});
      connection.on('error', () => {}).on('close', () => lost.abort());
      signal.addEventListener('abort', close, { signal: lost.signal });
      if (signal.aborted) close();
      log('info', 'Listening to the cloud’s notifications');
      lastTrouble = undefined;
      await Promise.all(QUEUES.map((queue) => consume(connection, queue, onEvent, lost.signal))).finally(
        close,
      );
    } catch (error) {
      const trouble = `Cannot listen to the cloud’s notifications, so the driver only polls: ${messageOf(error)}`;
      if (trouble !== lastTrouble && !signal.aborted) log('warn', trouble);
      lastTrouble = trouble;
    }
    await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
  }
}
