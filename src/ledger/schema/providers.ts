// The tables of providers, their properties, and the times at which they cannot be booked.

import { boolean, jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import type { Allocation } from '../../model/allocation.ts';
import type { Maintenance, Provider } from '../../model/provider.ts';
import { instant, key, whole } from './columns.ts';

export const providers = pgTable('providers', {
  name: key().primaryKey(),
  version: whole().notNull(),
  serial: whole().notNull(),
  createdAt: instant().notNull(),
  updatedAt: instant(),
  kind: text().$type<Provider['kind']>().notNull(),
  status: text().$type<Provider['status']>().notNull(),
  resources: jsonb().$type<Provider['resources']>().notNull(),
  labels: jsonb().$type<Provider['labels']>().notNull(),
  cleaningSeconds: whole().notNull(),
  reclaimMarginSeconds: whole().notNull(),
  items: jsonb().$type<Provider['items']>().notNull(),
  downItems: jsonb().$type<Provider['downItems']>().notNull(),
  numa: jsonb().$type<Provider['numa']>().notNull(),
  attachedTo: text(),
  owner: key(),
  openWithinSeconds: whole().notNull(),
  driver: key(),
  confirmWithinSeconds: whole().notNull(),
  downGraceSeconds: whole().notNull().default(300),
  losses: jsonb().$type<Provider['losses']>().notNull().default([]),
  failedLaunches: jsonb().$type<Provider['failedLaunches']>().notNull().default([]),
  quarantine: jsonb().$type<Provider['quarantine']>(),
  driverLabels: jsonb().$type<Provider['driverLabels']>().notNull(),
  isDraining: boolean().notNull(),
  isUnreachable: boolean().notNull(),
  blazar: jsonb().$type<Provider['blazar']>(),
});

export const properties = pgTable('properties', {
  name: key().primaryKey(),
  version: whole().notNull(),
  isPrivate: boolean().notNull(),
  createdAt: instant().notNull(),
  updatedAt: instant(),
});

export const maintenance = pgTable('maintenance', {
  id: key().primaryKey(),
  version: whole().notNull(),
  name: text(),
  where: text('selector').notNull(),
  providers: jsonb().$type<Maintenance['providers']>().notNull(),
  start: instant('starts_at').notNull(),
  end: instant('ends_at').notNull(),
});

export const cleanings = pgTable('cleanings', {
  id: key().primaryKey(),
  allocation: jsonb().$type<Allocation>().notNull(),
  lent: boolean().notNull(),
  start: instant('starts_at').notNull(),
  end: instant('ends_at').notNull(),
});
