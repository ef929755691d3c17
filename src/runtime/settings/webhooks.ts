import { type AllowList, parseAllowList } from '../../delivery/webhooks/addresses.ts';
import { type Environment, setting } from './environment.ts';

export function allowListIn(env: Environment): AllowList {
  return setting(env, 'LEASEHOLD_WEBHOOK_ALLOW', parseAllowList) ?? parseAllowList('');
}
