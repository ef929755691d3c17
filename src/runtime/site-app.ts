import type { Hono } from 'hono';
import manifest from '../../package.json' with { type: 'json' };
import { createApp } from '../api/app.ts';
import type { Services } from '../api/services.ts';

/** The app as every runtime serves it. */
export function siteApp(services: Omit<Services, 'version'>): Hono {
  return createApp({ version: manifest.version, ...services });
}
