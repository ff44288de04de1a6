import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `attempt` until it stops throwing; at the deadline, throws its last error. */
export async function eventually<T>(attempt: () => T | Promise<T>, seconds = 120, pauseMs = 500): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pauseMs);
  }
}

/** For what runs in this process, and is cheap to ask again. */
export const soon = (check: () => unknown) => eventually(check, 60, 20);
