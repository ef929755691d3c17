import type { VNode } from 'preact';

const CIRCLE = 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0';

/** The SVG path of each icon, on a 24 by 24 grid. */
const PATHS = {
  account: 'M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4.5 20c1-3.3 3.8-5 7.5-5s6.5 1.7 7.5 5',
  alert: 'M12 4 2.5 20h19zM12 10v4.5M12 17.2v.1',
  bell: 'M4.5 17.5h15L18 14.5V10a6 6 0 0 0-12 0v4.5zM10 20.5h4',
  calendar: 'M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  clock: `${CIRCLE}M12 7v5l3.5 2`,
  close: 'M6 6l12 12M18 6 6 18',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  down: 'm6 9 6 6 6-6',
  globe: `${CIRCLE}M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18`,
  info: `${CIRCLE}M12 11v5.5M12 7.8v.1`,
  job: 'M3.5 5h17v14h-17zM7.5 9.5l3 2.5-3 2.5M13 15h3.5',
  left: 'm15 6-6 6 6 6',
  minus: 'M5 12h14',
  plus: 'M12 5v14M5 12h14',
  right: 'm9 6 6 6-6 6',
  search: 'M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5 20 20',
  signOut: 'M10 4H5v16h5M10 12h10M16 8l4 4-4 4',
  site: 'M4 4.5h16v6H4zM4 13.5h16v6H4zM7.5 7.5h.1M7.5 16.5h.1',
  timeline: 'M4 6.5h9M9 12h11M4 17.5h12',
  up: 'm6 15 6-6 6 6',
};

export type IconName = keyof typeof PATHS;

/** Screen readers skip an icon, so the text or the label beside it must carry the meaning. */
export function Icon({ name, size = 18 }: { name: IconName; size?: number }): VNode {
  return (
    <svg
      class="icon"
      width={size}
      height={size}
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      stroke-width="1.8"
      stroke-linecap="round"
      stroke-linejoin="round"
      aria-hidden="true"
    >
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo({ size = 26 }: { size?: number }): VNode {
  return (
    <svg class="icon" width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <rect width="24" height="24" rx="6" fill="var(--accent)" />
      <path
        d="M6.5 7.5h6M10 12h7.5M6.5 16.5h8"
        stroke="var(--on-accent)"
        stroke-width="2.6"
        stroke-linecap="round"
      />
    </svg>
  );
}
