import type { Histogram } from '../ledger/meter.ts';

/** One metric in Prometheus's text format. */
export type MetricFamily = string;

export type Sample = readonly [value: number, labels?: Readonly<Record<string, string>>];

export const EXPOSITION_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

function escaped(text: string): string {
  return text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
}

function line(name: string, [value, labels = {}]: Sample): string {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text)}"`);
  return `${name}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''} ${value}\n`;
}

function heading(type: string, name: string, help: string): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
}

function familyOf(
  type: 'counter' | 'gauge',
): (name: string, help: string, values: number | readonly Sample[]) => MetricFamily {
  return (name, help, values) => {
    const samples: readonly Sample[] = typeof values === 'number' ? [[values]] : values;
    return heading(type, name, help) + samples.map((sample) => line(name, sample)).join('');
  };
}

export const counter = familyOf('counter');
export const gauge = familyOf('gauge');

/** Returns a sample for each entry, with the entry's key as its one label. */
export function by(label: string, counts: ReadonlyMap<string, number>): Sample[] {
  return Array.from(counts, ([key, count]) => [count, { [label]: key }]);
}

export function histogram(
  name: string,
  help: string,
  { bounds, counts, count, sum }: Histogram,
): MetricFamily {
  let soFar = 0;
  const buckets = bounds.map((bound, index) => {
    soFar += counts[index] ?? 0;
    return line(`${name}_bucket`, [soFar, { le: String(bound) }]);
  });
  return [
    heading('histogram', name, help),
    ...buckets,
    line(`${name}_bucket`, [count, { le: '+Inf' }]),
    line(`${name}_sum`, [sum]),
    line(`${name}_count`, [count]),
  ].join('');
}
