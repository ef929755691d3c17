import type { DeviceCodeReply, DeviceProgressReply } from '../model/wire/credentials.ts';
import { type ClientOptions, Transport } from './transport.ts';

export interface DeviceFlow {
  /** Refused as `not-found` if the server does not offer it. */
  begin(): Promise<DeviceCodeReply>;
  poll(deviceCode: string): Promise<DeviceProgressReply>;
}

/** Gets a token by way of the site's identity provider. */
export function deviceFlow(options: Omit<ClientOptions, 'token'>): DeviceFlow {
  const transport = new Transport({ ...options, token: '' }, '/auth');
  return {
    begin: () => transport.json('POST', '/device'),
    poll: (deviceCode) => transport.json('POST', '/device/token', { body: { deviceCode } }),
  };
}
