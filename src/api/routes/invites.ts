import { formatInstant } from '../../model/time/instants.ts';
import {
  acceptInviteRequest,
  inviteReply,
  inviteRequest,
  inviteSchema,
  mailInviteRequest,
  newInviteSchema,
  newTokenSchema,
  tokenReply,
} from '../../model/wire/credentials.ts';
import { pageQuery, pageSchema } from '../../model/wire/paging.ts';
import { canSeeInvite, openInvite, visibleInvite } from '../../scheduler/access/invites.ts';
import { acceptInvite, createInvite, revokeInvite } from '../../scheduler/commands/people/invites.ts';
import { memoryPage } from '../http/paging.ts';
import { readBody, readUrl } from '../http/request.ts';
import { keyIn, NO_FIELDS, type Route, type RouteGroup, read, replyWith } from '../http/route.ts';
import { write } from '../http/write.ts';
import { hashSecret, newInviteSecret, newSecret } from '../secrets.ts';
import { mailInvite } from '../sign-in/mailed-link.ts';

const mailInviteRoute: Route = {
  id: 'mailInvite',
  at: 'POST /invites/{id}/mail',
  summary: 'Mail an invite to its person',
  description: 'It answers once the mail server has taken the message.',
  body: mailInviteRequest,
  example: { secret: 'lhi_…' },
  reply: inviteSchema,
  async handle(c, { callerIn }, services) {
    readUrl(c.req.url, NO_FIELDS);
    const { secret } = (await readBody(c, mailInviteRequest, false)).value;
    const { invite, to } = await services.ledger.read((view) => {
      const invite = visibleInvite(view, callerIn(view), keyIn(c));
      return { invite, to: invite.email ?? view.state.records.users.get(invite.user)?.email ?? null };
    });
    await mailInvite(services, invite, to, secret);
    return replyWith(c, inviteReply(invite));
  },
};

export const inviteRoutes: RouteGroup = {
  name: 'Invites',
  description: 'One-time links that let a person in. Administrators invite anyone, and leads new users.',
  routes: [
    write({
      id: 'createInvite',
      at: 'POST /invites',
      summary: 'Invite a person',
      description:
        'A lead names only projects that they lead, and gives neither `admin` nor `login`. With no project, a lead gets a sign-in link for one of their members.',
      body: inviteRequest,
      example: { user: 'ada', projects: { vision: 'member' }, expires: '2d' },
      reply: newInviteSchema,
      statuses: [201],
      decide({ draft, caller, tokenHash, body }) {
        const secret = newInviteSecret();
        return {
          secret,
          record: createInvite(draft, caller, tokenHash, { ...body, hash: hashSecret(secret) }),
        };
      },
      present: ({ secret, record }) => ({ ...inviteReply(record), secret }),
      redact: ({ secret: _, ...rest }) => rest,
    }),
    mailInviteRoute,
    read({
      id: 'listInvites',
      at: 'GET /invites',
      summary: 'List open invites',
      query: pageQuery,
      reply: pageSchema(inviteSchema),
      look: ({ view, caller, query }) =>
        memoryPage(view, query, {
          name: 'invites',
          items: [...view.state.records.invites.values()].filter((invite) =>
            canSeeInvite(view, caller, invite),
          ),
          keyOf: ({ createdAt, id }) => formatInstant(createdAt) + id,
          reply: inviteReply,
        }),
    }),
    read({
      id: 'getInvite',
      at: 'GET /invites/{id}',
      summary: 'Read an invite',
      description: 'Never its secret, of which only a hash is stored.',
      reply: inviteSchema,
      look: ({ view, caller, key }) => inviteReply(visibleInvite(view, caller, key)),
    }),
    write({
      id: 'deleteInvite',
      at: 'DELETE /invites/{id}',
      summary: 'Revoke an invite',
      target: 'invites',
      reply: inviteSchema,
      decide: ({ draft, caller, key }) => revokeInvite(draft, caller, key),
      present: inviteReply,
    }),
    read({
      id: 'getOwnInvite',
      isForInvitees: true,
      at: 'GET /invite',
      summary: 'Read the invite that you hold',
      description: 'Send its secret in place of a token. This does not use it up.',
      reply: inviteSchema,
      look: ({ view, tokenHash }) => inviteReply(openInvite(view, tokenHash)),
    }),
    write({
      id: 'acceptInvite',
      isForInvitees: true,
      at: 'POST /invite/accept',
      summary: 'Accept the invite that you hold',
      description:
        'Send its secret in place of a token. It works once, and answers with a token of your own.',
      body: acceptInviteRequest,
      isBodyOptional: true,
      example: {},
      reply: newTokenSchema,
      statuses: [201],
      decide({ draft, tokenHash, body }) {
        const secret = body.token ?? newSecret();
        return { secret, record: acceptInvite(draft, tokenHash, hashSecret(secret)) };
      },
      present: ({ secret, record }) => ({ ...tokenReply(record), token: secret }),
      redact: ({ token: _, ...rest }) => rest,
    }),
  ],
};
