import { ApiError } from './errors';

/** Waits, or returns early once `signal` aborts. Never rejects. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, ms);
    signal?.addEventListener('abort', finish);
  });
}

/** Between half of `ms` and all of it, so that clients that failed together do not return together. */
export function jitter(ms: number): number {
  return ms * (0.5 + Math.random() / 2);
}

const LONGEST_RETRY_AFTER_MS = 120_000;

export class Backoff {
  private failures = 0;

  constructor(
    private readonly firstMs = 250,
    private readonly longestMs = 10_000,
  ) {}

  /** How long to wait after one more failure: never less than the server asked for. */
  next(error?: unknown): number {
    const asked = error instanceof ApiError ? Math.min(error.retryAfterMs, LONGEST_RETRY_AFTER_MS) : 0;
    return asked + jitter(Math.min(this.firstMs * 2 ** this.failures++, this.longestMs));
  }

  reset(): void {
    this.failures = 0;
  }
}
