import { createClient } from '../src/client/index.ts';
import { formatInstant } from '../src/model/time/instants.ts';
import { sharedChromium } from '../test/browser/chromium.ts';
import { ADMIN_TOKEN } from '../test/support/processes.ts';
import { type Benchmark, type Figure, interleave } from './support/benchmark.ts';
import { fill } from './support/fill.ts';
import { HOST_RESOURCES, openLab, type ServedSite } from './support/served-site.ts';
import { TOMORROW } from './support/workload.ts';

const ROUNDS = 7;
const RACK_HOSTS = 40;
/** About a month of them. */
const LEASES_EACH = 8;
/** As far as 100 hosts reach. */
const SCREENS = 7;
const VIEW = `#/timeline?group=rack&span=7d&from=${formatInstant(TOMORROW)}`;

/**
 * Runs in the page. `drawn` resolves with the page's clock once the chart is there, the rows in sight all have
 * their leases, and the frame that shows them is over.
 */
const WATCH = `
  const frame = () => new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
  const rows = () => document.querySelector('.timeline-rows');
  function isDrawn() {
    if (!document.querySelector('.timeline-step-line')) return false;
    const { scrollTop, clientHeight } = rows();
    const inSight = [...document.querySelectorAll('.timeline-line')].filter(
      ({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > scrollTop && offsetTop < scrollTop + clientHeight,
    );
    const isFull = inSight.length * inSight[0]?.offsetHeight >= clientHeight;
    return isFull && inSight.every((line) => line.querySelector('.timeline-bar, .timeline-heading'));
  }
  async function drawn() {
    do await frame(); while (!isDrawn());
    return performance.now();
  }
  window.firstDraw = drawn();
  window.scrollRows = async (screens, times) => {
    const start = await drawn();
    for (let time = 0; time < times; time++) {
      rows().scrollTop += screens * rows().clientHeight;
      await drawn();
    }
    return (performance.now() - start) / times;
  };`;

const WORK = [
  ['First draw', 'firstDraw'],
  ['Scrolling by a screen', `scrollRows(1, ${SCREENS})`],
  ['Jumping to the last row', 'scrollRows(10000, 1)'],
] as const;

/** Puts the hosts in racks, books them, and returns a member's token. */
async function furnish(site: ServedSite): Promise<string> {
  const admin = createClient({ url: site.server().url, token: ADMIN_TOKEN });
  await admin.providers.putMany(
    Array.from({ length: site.hosts }, (_, index) => ({
      name: `host-${index}`,
      resources: HOST_RESOURCES,
      labels: { rack: `r${Math.floor(index / RACK_HOSTS)}`, model: index % 2 ? 'A100' : 'H100' },
    })),
  );
  const { token } = await admin.tokens.create({ project: 'bench', role: 'member' });
  await fill(site, { leases: (site.hosts / 2) * LEASES_EACH, hostsEach: 2, status: 'pending' });
  await site.restart();
  return token!;
}

/** The timeline in Chromium with 10,000 hosts, against 100. Each measure has a new profile, and so an empty cache. */
export const page: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const browser = await sharedChromium();
  defer(() => browser.close());

  async function visitor(hosts: number): Promise<(script: string) => Promise<number>> {
    const site = await lab.site(hosts);
    const cookie = { name: 'leasehold-session', value: await furnish(site), url: site.server().url };
    return async (script) => {
      const tab = await browser.newPage({ viewport: { width: 1280, height: 800 } });
      await tab.context().addCookies([cookie]);
      await tab.addInitScript(WATCH);
      await tab.goto(`${cookie.url}/${VIEW}`);
      return tab.evaluate<number>(script).finally(() => tab.close());
    };
  }

  const [large, small] = [await visitor(10_000), await visitor(100)];
  const figures: Figure[] = [];
  for (const [work, script] of WORK) {
    const times = await interleave(
      ROUNDS,
      () => large(script),
      () => small(script),
    );
    figures.push({ work, unit: 'ms', ...times, limit: 2 });
  }
  return figures;
};
