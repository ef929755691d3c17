import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import type { Work } from '../job.ts';
import * as field from './fields.ts';
import { listOf, mapOf } from './maps.ts';

const argument = z
  .string()
  .max(BOUNDS.argumentLength, `it may have at most ${BOUNDS.argumentLength} characters (argumentLength)`);

const variableName = z
  .string()
  .max(BOUNDS.nameLength, `it may have at most ${BOUNDS.nameLength} characters (nameLength)`)
  .regex(/^[A-Za-z_]\w*$/, 'a variable has letters, digits and _, and does not start with a digit');

const command = z.union(
  [
    argument.min(1),
    listOf(argument, 'arguments').refine(([program]) => Boolean(program), 'name the program first'),
  ],
  'write a command as a list, such as ["python", "train.py"], or as one line for a shell',
);

/** What a driver runs for a job. */
export const workFields = {
  command: command.optional().describe('The program and its arguments, or one line for `/bin/sh -c`.'),
  image: field.text.regex(/^\S+$/, 'an image name has no spaces').optional(),
  env: mapOf(variableName, argument, 'variables').optional(),
  workdir: field.text.min(1).optional(),
};

export const workSchema = z.object({
  command: z.union([z.string(), z.array(z.string()).readonly()]).optional(),
  image: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  workdir: z.string().optional(),
});

/** Null for a job that only holds capacity. */
export function workOf({ command, image, env, workdir }: Work): Work | null {
  const given = Object.entries({ command, image, env, workdir }).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : null;
}
