import { Refusal } from '../../../src/model/refusal.ts';
import { runToEnd } from '../../../src/scheduler/admission/resumable-search.ts';
import { createLease, hypotheticalLease, offersFor } from '../../../src/scheduler/commands/leases/create.ts';
import { forecast } from '../../../src/scheduler/queries/advice/forecast.ts';
import { finish } from '../../../src/scheduler/state/work.ts';
import { type Generator, must, request } from '../step.ts';
import { anyone, seconds } from './cast.ts';
import { booking } from './leases.ts';
import { reservation } from './terms.ts';

/** What a booking would give, or undefined if there is no room or a limit refuses it. It is undone. */
function tried(draft, caller, input, searchedUntil?: number) {
  const savepoint = draft.savepoint();
  try {
    return createLease(draft, caller, input, searchedUntil);
  } catch (error) {
    if (error instanceof Refusal && ['no-capacity', 'limit-exceeded'].includes(error.code)) return undefined;
    throw error;
  } finally {
    draft.rollBack(savepoint);
  }
}

function askForecast(draft, caller, input) {
  const told = finish(forecast(draft, hypotheticalLease(draft, caller, input)));
  const booked = tried(draft, caller, input);
  must(told.fits === Boolean(booked), 'A forecast and a booking disagree', told, booked);
  for (const [index, { allocations }] of booked?.reservations.entries() ?? []) {
    must(
      allocations.length === told.reservations[index]!.allocations.length,
      'A forecast has another count',
      told,
      booked,
    );
  }
}

function askOffers(draft, caller, input) {
  const { starts, exhaustive } = runToEnd(draft, offersFor(draft, caller, input, 3));
  const { notBefore, notAfter, ...fixed } = input;
  const books = (start) => tried(draft, caller, { ...fixed, start });
  for (const start of starts) {
    must(start >= notBefore && start + input.durationSeconds <= notAfter, 'An offer is out of bounds', start);
    must(books(start), 'An offer cannot be booked', start);
    must(!exhaustive || start === notBefore || !books(start - 1), 'An offer could start earlier', start);
  }
  const earliest = tried(draft, caller, input, starts[0] ?? Infinity);
  must(earliest?.start === starts[0], '"earliest" is not the first offer', starts);
}

function searching(weight: number, command): Generator {
  return {
    weight,
    make(random, world) {
      const notBefore = world.now + seconds(random, 0, random.pick([0, 100]));
      return request(command, anyone(random, world), {
        start: 'earliest',
        notBefore,
        notAfter: notBefore + seconds(random, 200, 900),
        durationSeconds: seconds(random, 1, 200),
        // A hopeless pair spends a whole search budget, which would slow the run.
        reservations: [reservation(random)],
      });
    },
  };
}

/** A question is compared with a booking inside one command, so that nothing comes between them. */
export const adviceCommands: Generator[] = [
  { weight: 3, make: (random, world) => request(askForecast, anyone(random, world), booking(random, world)) },
  searching(2, askOffers),
  searching(2, createLease),
];
