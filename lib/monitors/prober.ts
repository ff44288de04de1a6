/** An exporter that probes targets on request, such as the blackbox exporter. */
export interface IProber {
  /** The `host:port` at which Prometheus reaches it. */
  readonly address: string;
  /** The path of its probes, where that is not `/probe`. */
  readonly probePath?: string;
  /** The modules that it is configured with, where they are known. */
  readonly moduleNames?: string[];
}

/** A prober that runs elsewhere. */
export class Prober implements IProber {
  /**
   * A prober at this address.
   * @param address Its `host:port`, without a scheme. The Probe's `tls` turns HTTPS on.
   * @param probePath The path of its probes; `/probe` by default.
   */
  public static fromAddress(address: string, probePath?: string): IProber {
    return new Prober(address, probePath);
  }

  private constructor(
    public readonly address: string,
    public readonly probePath?: string,
  ) {}
}
