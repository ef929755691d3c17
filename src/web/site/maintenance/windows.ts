import { collect, type Maintenance } from '../../../client/index.ts';
import { client } from '../../state/client.ts';
import { type Load, useLoad } from '../../state/load.ts';
import { usePoll } from '../../state/poll.ts';

/** The maintenance that has not ended, earliest first. */
export function useWindows(): Load<Maintenance[]> {
  const windows = useLoad((signal) => collect(client.maintenance.all({}, { signal })), [], ['provider.*']);
  usePoll(windows.reload);
  return windows;
}
