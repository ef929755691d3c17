import type { Ledger } from '../../ledger/ledger.ts';
import type { Caller } from '../../model/people.ts';
import { invalid, Refusal, refusalWith } from '../../model/refusal.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import {
  decodedLength,
  expiryOf,
  type Upload,
  uploadDataSchema,
  uploadReply,
  uploadRequest,
  uploadSchema,
} from '../../model/wire/uploads.ts';
import { driverNeedsUpload, notFound, uploaderOf } from '../../scheduler/access/rights.ts';
import { readBody, readUrl } from '../http/request.ts';
import { keyIn, NO_FIELDS, type Route, type RouteGroup, read, replyWith } from '../http/route.ts';
import { hashSecret } from '../secrets.ts';

/** Refuses a job's `folder` unless the caller has lately sent each of its uploads. */
export async function requireUploads(ledger: Ledger, caller: Caller, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const now = await ledger.read((view) => view.now);
  const usable = (await ledger.listUploads(uploaderOf(caller))).filter((upload) => expiryOf(upload) > now);
  const known = new Set(usable.map(({ id }) => id));
  const missing = ids.findIndex((id) => !known.has(id));
  if (missing >= 0)
    throw invalid(`folder.${missing}`, 'you have no such upload, or it has expired; send it again');
}

function requireMember(caller: Caller): Caller {
  if (caller.admin || Object.values(caller.projects).some((role) => role !== 'reader')) return caller;
  throw refusalWith(
    'forbidden',
    'Only a member of a project may upload; ask an administrator to make you one',
    {
      kind: 'needs-role',
      role: 'member',
    },
  );
}

async function ownUpload(ledger: Ledger, caller: Caller, id: string): Promise<Upload> {
  const upload = (await ledger.listUploads(uploaderOf(caller))).find((each) => each.id === id);
  if (!upload) throw notFound('upload', id);
  return upload;
}

const createRoute: Route = {
  id: 'createUpload',
  at: 'POST /uploads',
  summary: 'Send a piece of a folder',
  description: 'Sending the same bytes again gives the same id, and a later expiry.',
  body: uploadRequest,
  example: { data: 'H4sIAAAAAAAAA2NgGAWjYBSMVAAALq+17wAEAAA=' },
  reply: uploadSchema,
  statuses: [201],
  async handle(c, { callerIn, cachedCaller }, { ledger }) {
    readUrl(c.req.url, NO_FIELDS);
    const { data } = (await readBody(c, uploadRequest, false)).value;
    const upload = { id: hashSecret(`${uploaderOf(cachedCaller)}\n${data}`), bytes: decodedLength(data) };
    const stored = await ledger.storeUpload(
      cachedCaller.actor,
      (view) => uploaderOf(requireMember(callerIn(view))),
      upload,
      data,
    );
    return replyWith(c, uploadReply(stored), 201);
  },
};

const deleteRoute: Route = {
  id: 'deleteUpload',
  at: 'DELETE /uploads/{id}',
  summary: 'Delete an upload',
  reply: uploadSchema,
  async handle(c, { callerIn }, { ledger }) {
    readUrl(c.req.url, NO_FIELDS);
    const caller = await ledger.read(callerIn);
    const upload = await ownUpload(ledger, caller, keyIn(c));
    if (!(await ledger.deleteUpload(caller.actor, upload)))
      throw new Refusal('conflict', 'An unfinished job carries this upload; cancel the job first');
    return replyWith(c, uploadReply(upload));
  },
};

export const uploadRoutes: RouteGroup = {
  name: 'Uploads',
  description:
    "A job can carry a folder to its host: a gzipped tar file, sent in pieces. Only its sender and the job's driver can read it.",
  routes: [
    createRoute,
    read({
      id: 'listUploads',
      at: 'GET /uploads',
      summary: 'List your uploads',
      reply: pageSchema(uploadSchema),
      async look({ view: { state }, ledger, caller }) {
        const { seq } = state;
        return { items: (await ledger.listUploads(uploaderOf(caller))).map(uploadReply), next: null, seq };
      },
    }),
    read({
      id: 'getUpload',
      at: 'GET /uploads/{id}',
      summary: "Read an upload's bytes",
      description: 'A driver can read those of the jobs that it has a grant of.',
      isForDrivers: true,
      reply: uploadDataSchema,
      async look({ view, ledger, caller, key }) {
        if (caller.driver === undefined) await ownUpload(ledger, caller, key);
        else if (!driverNeedsUpload(view, caller.driver, key)) throw notFound('upload', key);
        const data = await ledger.readUpload(key);
        if (data === undefined) throw notFound('upload', key);
        return { data };
      },
    }),
    deleteRoute,
  ],
};
