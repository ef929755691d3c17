// The tables of projects, users and their credentials. `feeds` holds the secret links of calendar feeds.

import { boolean, jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import type { Token } from '../../model/credentials.ts';
import type { Limit } from '../../model/limit.ts';
import type { Turns, User } from '../../model/people.ts';
import { instant, key, whole } from './columns.ts';

export const projects = pgTable('projects', {
  name: key().primaryKey(),
  version: whole().notNull(),
  limits: jsonb().$type<readonly Limit[]>().notNull(),
  login: text(),
  email: text(),
  turns: jsonb().$type<Turns>(),
});

export const users = pgTable('users', {
  name: key().primaryKey(),
  version: whole().notNull(),
  projects: jsonb().$type<User['projects']>().notNull(),
  admin: boolean().notNull(),
  email: text(),
  noticeEmail: text(),
  timeZone: text(),
  login: text(),
  sshKeys: jsonb().$type<User['sshKeys']>().notNull(),
  disabled: boolean().notNull(),
  identity: jsonb().$type<User['identity']>(),
});

export const tokens = pgTable('tokens', {
  id: key().primaryKey(),
  version: whole().notNull(),
  hash: text().notNull(),
  name: text(),
  user: key('user_name'),
  project: key(),
  role: text().$type<Token['role']>(),
  driver: key(),
  createdAt: instant().notNull(),
  expiresAt: instant(),
  source: jsonb().$type<Token['source']>(),
});

export const invites = pgTable('invites', {
  id: key().primaryKey(),
  version: whole().notNull(),
  hash: text().notNull(),
  user: key('user_name').notNull(),
  isForNewUser: boolean().notNull(),
  projects: jsonb().$type<User['projects']>().notNull(),
  admin: boolean().notNull(),
  login: text(),
  email: text(),
  invitedBy: text().notNull(),
  inviterUser: key(),
  inviterToken: key(),
  createdAt: instant().notNull(),
  expiresAt: instant().notNull(),
});

export const feeds = pgTable('feeds', {
  id: key().primaryKey(),
  version: whole().notNull(),
  hash: text().notNull(),
  name: text(),
  project: key(),
  user: key('user_name'),
  token: key(),
  seal: text(),
  createdAt: instant().notNull(),
});
