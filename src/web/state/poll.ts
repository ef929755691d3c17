import { useEffect } from 'preact/hooks';

/** For what no event tells of: a renewal, an estimate, a job's output, or what time alone changes. */
export function usePoll(reload: () => void, everySeconds = 30): void {
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), everySeconds * 1000);
    return () => clearInterval(timer);
  }, [reload, everySeconds]);
}
