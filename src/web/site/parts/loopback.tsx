import type { VNode } from 'preact';
import { Notice } from '../../parts/notice.tsx';

/** For beside a link or a command that is meant for another computer. */
export function LoopbackWarning(): VNode | null {
  if (!/^(?:localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname)) return null;
  return (
    <Notice tone="warn">
      <p>
        The address {location.host} works only on this computer. For any other, put the site’s public address
        in its place.
      </p>
    </Notice>
  );
}
