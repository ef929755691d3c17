import type { Option } from '../../parts/field.tsx';

export const RHYTHMS = [
  { value: 'FREQ=DAILY', label: 'Every day' },
  { value: 'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR', label: 'Every weekday' },
  { value: 'FREQ=WEEKLY', label: 'Every week' },
  { value: 'FREQ=WEEKLY;INTERVAL=2', label: 'Every two weeks' },
  { value: 'FREQ=MONTHLY', label: 'Every month' },
] as const satisfies readonly Option[];

export type Rhythm = (typeof RHYTHMS)[number]['value'];

/** A rule in words, if it is one that the page offers. Any other is shown as it was written. */
export function ruleText(repeat: string): string {
  const rhythm = repeat.toUpperCase().replace(/^RRULE:|;(?:COUNT|UNTIL)=\w+/g, '');
  return RHYTHMS.find(({ value }) => value === rhythm)?.label ?? repeat;
}
