import { useRef, useState } from 'preact/hooks';
import { href, navigate, useRoute } from '../state/router.ts';
import { useZone } from '../state/zone.ts';
import { queryOf, type Wish, wishIn } from './wish.ts';

/** The wish lives in the address. What is half typed has no form there, so it is kept here until the address changes. */
export function useWish(): [Wish, (changes: Partial<Wish>) => void] {
  const { query } = useRoute();
  const zone = useZone();
  const [typed, setTyped] = useState<{ wish: Wish; hash: string }>();
  const wish = typed?.hash === location.hash ? typed.wish : wishIn(query, zone);
  const latest = useRef(wish);
  latest.current = wish;
  const change = (changes: Partial<Wish>): void => {
    latest.current = { ...latest.current, ...changes };
    navigate(href(['find'], queryOf(latest.current, zone)), 'replace');
    setTyped({ wish: latest.current, hash: location.hash });
  };
  return [wish, change];
}
