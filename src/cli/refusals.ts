import type { Command } from 'commander';
import type { Problem } from '../client/index.ts';
import type { Clock } from '../terminal/clock.ts';
import { Failure } from '../terminal/failure.ts';
import { fitText, rejectionLines, SEARCH_GAVE_UP, SEE_LIMITS } from './display/forecast.ts';
import { occurrenceLines } from './display/series.ts';

const MOST_OBSTACLES = 3;
const FIELD_NAME = /(?<![("\w])[a-z]+(?:[A-Z][a-z]+)+\b(?!")/g;

/** The flags that can set each field of a request, where the flag is not simply named after the field. */
const FLAGS_BY_FIELD = new Map([
  ['duration', ['for']],
  ['end', ['end', 'for', 'until', 'by']],
  ['to', ['to', 'for']],
  ['labels', ['label']],
  ['projects', ['project']],
  ['sshKeys', ['sshKey']],
  ['suggestionLimit', ['candidates']],
  ['ignoreFilters', ['ignore']],
  ['holdFor', ['hold']],
  ['resources.cpu', ['cpus', 'resource']],
  ['resources.gpu', ['gpus', 'resource']],
  ['resources.memory', ['memory', 'resource']],
  ['resources', ['resource', 'cpus', 'memory', 'gpus']],
]);

/**
 * Rewords the server's refusal for the command that was typed: fields become its flags, and times are in the
 * user's zone.
 */
export function explainRefusal(
  problem: Problem,
  command: Command,
  clock: Clock,
  suggestions: readonly string[] = [],
): Failure {
  const faults = problem.errors?.map(({ path, message }) => {
    const subject = subjectOf(path, command);
    return subject ? `${subject}: ${message}` : message;
  });
  const message = clock
    .localiseTimes(faults?.join('\n') || problem.detail)
    .replace(
      FIELD_NAME,
      (name) => flagFor(name, command) ?? (name === 'renewWithin' ? '--renew-within' : name),
    );
  const next = [
    ...(suggestions.length > 0 ? suggestions : placesToLook(problem, command)),
    ...(problem.limit ? [SEE_LIMITS] : []),
  ];
  const lines = [
    message,
    ...obstacleLines(problem, clock),
    ...occurrenceLines(
      problem.conflicts?.some(({ limit }) => limit) ? 'REFUSED' : 'NO ROOM',
      problem.conflicts ?? [],
      clock,
    ),
    ...(next.length > 0 ? ['', ...next] : []),
  ];
  return new Failure(problem.code, lines.join('\n'), problem);
}

function placesToLook({ code, reservations }: Problem, command: Command): string[] {
  if (code !== 'no-capacity' || command.parent?.name() === 'jobs' || command.name() === 'run') return [];
  const isAboutTime =
    reservations?.some(({ rejectedBy: by }) => by.busy ?? by.maintenance ?? by.jobs) ?? true;
  return isAboutTime
    ? ['"leasehold calendar" shows what is free, and when.']
    : ['"leasehold providers" shows the hardware and its labels.'];
}

/** Says what was in the way of the first few reservations that did not fit. */
function obstacleLines({ reservations = [], exhaustive }: Problem, clock: Clock): string[] {
  const sections = reservations
    .filter(({ possible, requested }) => possible < requested)
    .slice(0, MOST_OBSTACLES)
    .flatMap((found) => [
      ...(reservations.length > 1 ? ['', fitText(found, reservations.indexOf(found))] : []),
      ...rejectionLines(found, clock),
    ]);
  return exhaustive === false ? [SEARCH_GAVE_UP, ...sections] : sections;
}

function subjectOf(path: string, command: Command): string {
  const [, index, rest = path] = /^reservations\.(\d+)\.(.+)$/.exec(path) ?? [];
  if (index !== undefined && command.getOptionValue('reserve'))
    return `reservation ${Number(index) + 1}, ${rest}`;
  const [field = ''] = rest.split('.');
  // The items are arguments and not flags, and the message already names them.
  if (field === 'downItems') return '';
  return flagFor(rest, command) ?? flagFor(field, command) ?? rest;
}

/**
 * Returns the flag that sets a field. Among several, it prefers one that was given, and otherwise takes the
 * first that the command has.
 */
function flagFor(field: string, command: Command): string | undefined {
  const options = (FLAGS_BY_FIELD.get(field) ?? [field]).flatMap((name) =>
    command.options.filter((option) => option.attributeName() === name),
  );
  const given = options.find((option) => command.getOptionValue(option.attributeName()) !== undefined);
  return (given ?? options[0])?.long;
}
