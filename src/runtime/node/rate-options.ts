import { InvalidArgumentError, Option } from 'commander';
import { type Range, rangeOf } from '../../delivery/webhooks/addresses.ts';
import { FAILED_SIGN_INS_PER_MINUTE, REQUESTS_PER_MINUTE } from '../settings/policy.ts';
import { choiceOption } from './choice-option.ts';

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
    choiceOption('--requests-per-minute <count>', 'the most from one caller, or "off"', REQUESTS_PER_MINUTE),
    choiceOption(
      '--failed-sign-ins-per-minute <count>',
      'the most from one address, or "off"',
      FAILED_SIGN_INS_PER_MINUTE,
    ),
    new Option('--trusted-proxies <addresses>', 'addresses and CIDR ranges whose X-Forwarded-For is believed')
      .env('LEASEHOLD_TRUSTED_PROXIES')
      .argParser(parseProxies),
  ];
}
