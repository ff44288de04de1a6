import { Backoff } from '../../kube';

/** Runs one pass at a time. Requests during a pass become one more pass; a pass that throws is repeated after a pause. */
export class ReconcileLoop {
  private wanted = false;
  private stopped = false;
  private running?: Promise<void>;
  private retry?: NodeJS.Timeout;

  constructor(
    private readonly pass: () => Promise<void>,
    private readonly onError: (error: unknown) => void,
    private readonly backoff = new Backoff(250, 5000),
  ) {}

  request(): void {
    this.wanted = true;
    if (!this.retry && !this.stopped) this.running ??= this.run();
  }

  /** Resolves once the pass that is under way has ended. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.retry);
    await this.running;
  }

  private async run(): Promise<void> {
    try {
      do {
        // Events that arrived together make one pass.
        await new Promise(setImmediate);
        this.wanted = false;
        if (!this.stopped) await this.pass();
        this.backoff.reset();
      } while (this.wanted);
    } catch (error) {
      if (!this.stopped) this.retryAfter(error);
    } finally {
      this.running = undefined;
    }
  }

  private retryAfter(error: unknown): void {
    this.onError(error);
    this.retry = setTimeout(() => {
      this.retry = undefined;
      this.request();
    }, this.backoff.next(error));
  }
}
