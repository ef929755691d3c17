import type { WriteRequest } from '../../ledger/ledger.ts';
import { type LimitInput, longestBudgetSeconds } from '../../model/limit.ts';
import { roleIn, rolesOf } from '../../model/people.ts';
import { accountName } from '../../model/wire/names.ts';
import { pageQuery, pageSchema } from '../../model/wire/paging.ts';
import { memberSchema, projectReply, projectRequest, projectSchema } from '../../model/wire/people.ts';
import { allProjects, canSee, findProject, notFound } from '../../scheduler/access/rights.ts';
import { deleteProject, patchProject, putProject } from '../../scheduler/commands/people/projects.ts';
import { memoryPage, nameOf } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';
import { upsert, write } from '../http/write.ts';

const onProject = { target: 'projects', reply: projectSchema, present: projectReply } as const;

/** A budget counts what the project leased before it had that budget. */
function recallUsage(
  { limits }: { limits?: readonly LimitInput[] | null },
  project: string,
): WriteRequest<unknown>['recallUsage'] {
  const seconds = longestBudgetSeconds(limits ?? []);
  return seconds > 0 ? { project, seconds } : undefined;
}

export const projectRoutes: RouteGroup = {
  name: 'Projects',
  description: 'Projects hold leases and jobs. You see your own; administrators see and manage all.',
  routes: [
    read({
      id: 'listProjects',
      at: 'GET /projects',
      summary: 'List projects',
      query: pageQuery,
      reply: pageSchema(projectSchema),
      look({ view, caller, query }) {
        const items = allProjects(view).filter(({ name }) => canSee(caller, { project: name }));
        return memoryPage(view, query, { name: 'projects', items, keyOf: nameOf, reply: projectReply });
      },
    }),
    read({
      id: 'getProject',
      at: 'GET /projects/{name}',
      summary: 'Read a project',
      reply: projectSchema,
      look({ view, caller, key }) {
        const project = findProject(view, key);
        if (!project || !canSee(caller, { project: key })) throw notFound('project', key);
        return projectReply(project);
      },
    }),
    read({
      id: 'listMembers',
      at: 'GET /projects/{name}/members',
      summary: "List a project's people",
      description: 'Their names and roles, which is what `assignTo` needs. Disabled users are left out.',
      query: pageQuery,
      reply: pageSchema(memberSchema),
      look({ view, caller, key, query }) {
        if (!findProject(view, key) || !canSee(caller, { project: key })) throw notFound('project', key);
        const isLead = roleIn(caller, key) === 'lead';
        const items = [...view.state.records.users.values()].flatMap((user) => {
          const { projects } = rolesOf(user);
          const role = Object.hasOwn(projects, key) ? projects[key] : undefined;
          return role && !user.disabled
            ? { name: user.name, role, email: isLead ? user.email : undefined }
            : [];
        });
        return memoryPage(view, query, { name: 'members', items, keyOf: nameOf, reply: (member) => member });
      },
    }),
    upsert({
      ...onProject,
      id: 'putProject',
      at: 'PUT /projects/{name}',
      summary: 'Add a project, or replace its limits',
      name: accountName,
      body: projectRequest,
      isBodyOptional: true,
      example: { limits: [{ maxDuration: '7d', budget: { per: '30d', hours: { gpu: 2000 } } }] },
      recallUsage,
      decide: ({ draft, caller, key, body }) => putProject(draft, caller, key, body),
    }),
    write({
      ...onProject,
      id: 'updateProject',
      at: 'PATCH /projects/{name}',
      summary: 'Change a project',
      description: 'A lead may change its `email`.',
      body: projectRequest,
      example: { limits: [{ concurrent: { hosts: 4 } }] },
      recallUsage,
      decide: ({ draft, caller, key, body }) => patchProject(draft, caller, key, body),
    }),
    write({
      ...onProject,
      id: 'deleteProject',
      at: 'DELETE /projects/{name}',
      summary: 'Remove a project',
      description:
        'Its tokens and memberships go with it. A `conflict` while it has an unfinished lease or job.',
      decide: ({ draft, caller, key }) => deleteProject(draft, caller, key),
    }),
  ],
};
