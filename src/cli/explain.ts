import type { Command } from 'commander';
import type { Problem } from '../client/index.ts';
import { Failure } from './failure.ts';
import type { Clock } from './time/clock.ts';

const UTC_INSTANT = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;
const FIELD_NAME = /(?<![("\w])[a-z]+(?:[A-Z][a-z]+)+\b(?!")/g;

/** The flags that may stand for a field, where they are not simply its name. The first that a command has wins. */
const FLAGS_BY_FIELD = new Map([
  ['duration', ['for']],
  ['end', ['end', 'for', 'until', 'by']],
  ['to', ['to', 'for']],
  ['labels', ['label']],
  ['projects', ['project']],
  ['sshKeys', ['sshKey']],
  ['holdFor', ['hold']],
  ['resources.cpu', ['cpus', 'resource']],
  ['resources.gpu', ['gpus', 'resource']],
  ['resources.memory', ['memory', 'resource']],
  ['resources', ['resource', 'cpus', 'memory', 'gpus']],
]);

/** A refusal in the terms of the command that was typed: its flags, and times in its zone. */
export function explained(problem: Problem, command: Command, clock: Clock): Failure {
  const faults = problem.errors?.map(({ path, message }) => {
    const subject = subjectOf(path, command);
    return subject ? `${subject}: ${message}` : message;
  });
  const message = (faults?.join('\n') || problem.detail)
    .replace(UTC_INSTANT, (time) => clock.withZone(time))
    .replace(
      FIELD_NAME,
      (name) => flagFor(name, command) ?? (name === 'renewWithin' ? '--renew-within' : name),
    );
  const isAboutLease = problem.code === 'no-capacity' && command.parent?.name() !== 'jobs';
  const advice = isAboutLease ? '\n"leasehold calendar" shows what is free, and when.' : '';
  return new Failure(problem.code, message + advice, problem);
}

function subjectOf(path: string, command: Command): string {
  const [, index, rest = path] = /^reservations\.(\d+)\.(.+)$/.exec(path) ?? [];
  if (index !== undefined && command.getOptionValue('reserve'))
    return `reservation ${Number(index) + 1}, ${rest}`;
  const [field = ''] = rest.split('.');
  return flagFor(rest, command) ?? flagFor(field, command) ?? rest;
}

/** Prefers a flag that was given to one that merely could have been. */
function flagFor(field: string, command: Command): string | undefined {
  const options = (FLAGS_BY_FIELD.get(field) ?? [field]).flatMap((name) =>
    command.options.filter((option) => option.attributeName() === name),
  );
  const given = options.find((option) => command.getOptionValue(option.attributeName()) !== undefined);
  return (given ?? options[0])?.long;
}
