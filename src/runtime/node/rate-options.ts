import { InvalidArgumentError, Option } from 'commander';
import { type Range, rangeOf } from '../../delivery/webhooks/addresses.ts';
import { DEFAULT_POLICY, type Policy } from '../../model/bounds.ts';

type Rate = number | 'off';

export interface RateOptions {
  readonly requestsPerMinute: Rate;
  readonly failedSignInsPerMinute: Rate;
  readonly trustedProxies?: readonly Range[];
}

function parseRate(text: string): Rate {
  const rate = text.trim().toLowerCase();
  if (rate === 'off') return rate;
  if (/^[1-9]\d{0,7}$/.test(rate)) return Number(rate);
  throw new InvalidArgumentError('Give a whole number from 1 to 99999999, or "off".');
}

function parseProxies(text: string, earlier: readonly Range[] = []): Range[] {
  const entries = text.split(/[\s,]+/).filter(Boolean);
  const ranges = entries.map((entry) => {
    const range = rangeOf(entry);
    if (range) return range;
    throw new InvalidArgumentError(
      `${JSON.stringify(entry)} is not an address, or a range such as 10.0.0.0/8.`,
    );
  });
  return [...earlier, ...ranges];
}

export function rateOptions(): Option[] {
  return [
    new Option('--requests-per-minute <count>', 'the most from one caller, or "off"')
      .env('LEASEHOLD_REQUESTS_PER_MINUTE')
      .argParser(parseRate)
      .default(DEFAULT_POLICY.requestsPerMinute),
    new Option('--failed-sign-ins-per-minute <count>', 'the most from one address, or "off"')
      .env('LEASEHOLD_FAILED_SIGN_INS_PER_MINUTE')
      .argParser(parseRate)
      .default(DEFAULT_POLICY.failedSignInsPerMinute),
    new Option('--trusted-proxies <addresses>', 'addresses and CIDR ranges whose X-Forwarded-For is believed')
      .env('LEASEHOLD_TRUSTED_PROXIES')
      .argParser(parseProxies),
  ];
}

export function ratesOf(options: RateOptions): Pick<Policy, 'requestsPerMinute' | 'failedSignInsPerMinute'> {
  const orNull = (rate: Rate): number | null => (rate === 'off' ? null : rate);
  return {
    requestsPerMinute: orNull(options.requestsPerMinute),
    failedSignInsPerMinute: orNull(options.failedSignInsPerMinute),
  };
}
