// Hooks that keep the shell right while the page stays open: the user's roles, and the keyboard's focus.
import { useEffect, useMemo } from 'preact/hooks';
import { useEvents } from '../state/event-stream.ts';
import { authState, refreshSession } from '../state/session.ts';

const ROLE_CHECK_GAP_MS = 5000;

/** A change of roles has no event, so the session is read again after changes that the user cannot see. */
export function useFreshRoles(): void {
  const checkSoon = useMemo(() => {
    let isDue = false;
    const check = (): void => {
      isDue = false;
      if (authState.value.state === 'in') void refreshSession();
    };
    return (): void => {
      if (!isDue) setTimeout(check, ROLE_CHECK_GAP_MS);
      isDue = true;
    };
  }, []);
  useEvents(['unseen'], checkSoon);
}

/**
 * When the focused element is removed, such as the button of a deleted row, the browser drops the focus. This
 * gives it to the nearest section that is left, so that a keyboard user keeps their place.
 */
export function useKeptFocus(): void {
  useEffect(() => {
    let path: HTMLElement[] = [];
    const remember = (event: Event): void => {
      path = event.composedPath().filter((each) => each instanceof HTMLElement);
    };
    const observer = new MutationObserver(() => {
      if (document.activeElement !== document.body || path[0]?.isConnected !== false) return;
      const section =
        path.find((each) => each.isConnected && each.matches('section, main')) ??
        document.querySelector('main');
      if (section && !section.hasAttribute('tabindex')) section.tabIndex = -1;
      section?.focus({ preventScroll: true });
    });
    document.addEventListener('focusin', remember);
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      document.removeEventListener('focusin', remember);
      observer.disconnect();
    };
  }, []);
}
