import { performance } from 'node:perf_hooks';
import { counter, type Family, gauge } from '../../api/metrics/exposition.ts';

/** Under the names that Prometheus's own clients use, so that common dashboards find them. */
export function processMetrics(): Family[] {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  return [
    counter('process_cpu_seconds_total', 'User and system CPU time.', (user + system) / 1e6),
    gauge('process_resident_memory_bytes', 'Resident memory.', rss),
    gauge(
      'process_start_time_seconds',
      'When the process started, since 1970.',
      performance.timeOrigin / 1000,
    ),
    gauge('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', heapUsed),
    counter(
      'nodejs_eventloop_active_seconds_total',
      'Time for which the event loop was busy.',
      performance.eventLoopUtilization().active / 1000,
    ),
  ];
}
