import { expect, test } from 'vitest';
import { ruleText } from '../../../../src/web/leases/series/rule.ts';

test.each([
  ['FREQ=DAILY;COUNT=3', 'Every day'],
  ['RRULE:COUNT=3;FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR', 'Every weekday'],
  ['freq=weekly;interval=2;byday=th,tu;until=20270630', 'Every 2 weeks on Tuesday and Thursday'],
  ['FREQ=MONTHLY;BYDAY=1MO;COUNT=3', 'FREQ=MONTHLY;BYDAY=1MO;COUNT=3'],
  ['FREQ=MONTHLY;BYMONTHDAY=-1;COUNT=3', 'FREQ=MONTHLY;BYMONTHDAY=-1;COUNT=3'],
])('%s reads "%s"', (repeat, text) => expect(ruleText(repeat)).toBe(text));
