import { z } from 'zod';
import { groupBy } from '../../../model/values/lists.ts';
import { notFound } from '../../../scheduler/access/rights.ts';
import { markProperty } from '../../../scheduler/commands/blazar.ts';
import type { View } from '../../../scheduler/state/draft.ts';
import { formatDate, stamps } from '../../model/dates.ts';
import { propertiesOf } from '../../model/hosts.ts';
import { derivedId } from '../../model/ids.ts';
import { type BlazarRoute, read, write } from '../route.ts';
import { hostsById } from '../site.ts';

function isOn(flag: string | undefined): boolean {
  return flag !== undefined && !/^(?:false|0|no|off)$/i.test(flag);
}

/** The distinct values of each property that some host has. */
function valuesByProperty(view: View): Map<string, string[]> {
  const groups = groupBy([...hostsById(view).values()].flatMap(propertiesOf), ([name]) => name);
  return new Map(
    Array.from(groups, ([name, pairs]) => [name, [...new Set(pairs.map(([, value]) => value))]]),
  );
}

export const propertyRoutes: readonly BlazarRoute[] = [
  read({
    id: 'listBlazarProperties',
    at: 'GET /os-hosts/properties',
    role: 'admin',
    look: ({ view, query }) => ({
      resource_properties: [...valuesByProperty(view)].flatMap(([property, values]) => {
        const isPrivate = view.state.records.properties.get(property)?.isPrivate ?? false;
        if (isPrivate && !isOn(query.all)) return [];
        return { property, ...(isOn(query.detail) && { private: isPrivate, values }) };
      }),
    }),
  }),
  write({
    id: 'updateBlazarProperty',
    at: 'PATCH /os-hosts/properties/{name}',
    role: 'admin',
    body: z.object({ private: z.boolean() }),
    decide({ draft, caller, key, body }) {
      if (!valuesByProperty(draft).has(key)) throw notFound('property', key);
      const { isPrivate, createdAt, updatedAt } = markProperty(draft, caller, key, body.private);
      return {
        resource_property: {
          id: derivedId('property', key),
          resource_type: 'physical:host',
          property_name: key,
          private: isPrivate,
          ...stamps(createdAt, updatedAt, formatDate),
        },
      };
    },
  }),
];
