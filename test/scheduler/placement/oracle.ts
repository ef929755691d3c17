// Placement by trying everything, with none of the scheduler's code. Selectors are `rack=X` or absent.

function subsets(names, size) {
  if (size === 0) return [[]];
  return names.flatMap((name, at) => subsets(names.slice(at + 1), size - 1).map((rest) => [name, ...rest]));
}

function gpusOf(provider) {
  return Array.from({ length: (provider.resources.gpu ?? 0) / 1000 }, (_, index) => String(index));
}

function placesFor({ reservation }, providers) {
  const { where, resources } = reservation;
  return providers
    .filter((provider) => !where || where === `rack=${provider.labels.rack}`)
    .filter((provider) => resources || provider.kind === 'host')
    .flatMap((provider) =>
      subsets(gpusOf(provider), Math.ceil((resources?.gpu ?? 0) / 1000)).map((gpus) => ({ provider, gpus })),
    );
}

function isRoomAt(time, provider, copies) {
  const here = copies.filter(
    ({ lease }) => lease.start <= time && time < lease.end + provider.cleaningSeconds,
  );
  if (here.some(({ reservation }) => !reservation.resources)) return here.length === 1;
  const sum = (amountOf) => here.reduce((total, copy) => total + amountOf(copy), 0);
  const amountOf = (name) => (copy) => copy.reservation.resources[name] ?? 0;
  return (
    ['cpu', 'gpu', 'storage'].every((name) => sum(amountOf(name)) <= (provider.resources[name] ?? 0)) &&
    gpusOf(provider).every(
      (gpu) => sum((copy) => (copy.gpus.includes(gpu) ? Math.min(1000, amountOf('gpu')(copy)) : 0)) <= 1000,
    )
  );
}

function agree(one, other) {
  const isSameReservation = one.reservation === other.reservation;
  const overlap = one.lease.start < other.lease.end && other.lease.start < one.lease.end;
  const isSameGroup = overlap && one.reservation.group && one.reservation.group === other.reservation.group;
  const share = (label) =>
    label === 'host'
      ? one.provider === other.provider
      : one.provider.labels[label] === other.provider.labels[label];
  const keeps = ({ together, apart }) => (!together || share(together)) && (!apart || !share(apart));
  const reaches = (host, pool) =>
    host.kind !== 'host' || !pool.attachedTo || pool.attachedTo === `rack=${host.labels.rack}`;
  if (isSameReservation && one.copy === other.copy && share('host')) return false;
  if ((isSameReservation || isSameGroup) && !(keeps(one.reservation) && keeps(other.reservation)))
    return false;
  return (
    one.lease !== other.lease ||
    (reaches(one.provider, other.provider) && reaches(other.provider, one.provider))
  );
}

function canJoin(placed, copy) {
  const here = [...placed, copy].filter(({ provider }) => provider === copy.provider);
  return (
    here.every(({ lease }) => isRoomAt(lease.start, copy.provider, here)) &&
    placed.every((other) => agree(copy, other))
  );
}

function copiesOf(lease, providers) {
  return lease.reservations.flatMap((reservation) => {
    const seats = Array.from({ length: reservation.count }, (_, copy) => copy).flatMap((copy) =>
      reservation.standby ? [{ copy }, { copy, role: 'standby' }] : [{ copy }],
    );
    return seats.map(({ copy, role }: { copy: number; role?: string }) => {
      const allocation = reservation.allocations?.find((each) => each.copy === copy && each.role === role);
      const provider = providers.find(({ name }) => name === allocation?.provider);
      const gpus = reservation.resources ? (allocation?.items?.gpu ?? []) : [];
      return { lease, reservation, copy, place: provider && { provider, gpus } };
    });
  });
}

function canPlace(placed, [copy, ...rest], placesOf) {
  if (!copy) return true;
  return placesOf(copy).some((place) => {
    const here = { ...copy, ...place };
    return canJoin(placed, here) && canPlace([...placed, here], rest, placesOf);
  });
}

/** Whether all the leases fit somehow, when those that have started or are pinned stay where they are. */
export function isFeasible(providers, leases) {
  const stays = ({ lease, reservation, place }) => place && (lease.status === 'active' || reservation.pinned);
  const placesOf = (copy) => (stays(copy) ? [copy.place] : placesFor(copy, providers));
  const copies = leases.flatMap((lease) => copiesOf(lease, providers));
  const inOrder = copies.toSorted(
    (a, b) => Number(!stays(a)) - Number(!stays(b)) || a.lease.start - b.lease.start,
  );
  return canPlace([], inOrder, placesOf);
}

/** Whether every copy is where it may be, and all fit as they are. */
export function isSound(providers, leases) {
  const isAllowed = (copy) =>
    placesFor(copy, providers).some(
      ({ provider, gpus }) =>
        provider === copy.place?.provider && `${gpus}` === `${copy.place.gpus.toSorted()}`,
    );
  const copies = leases.flatMap((lease) => copiesOf(lease, providers));
  return copies.every(isAllowed) && canPlace([], copies, (copy) => [copy.place]);
}
