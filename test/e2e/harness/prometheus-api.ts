import { podAddress, readyPod } from './pods';

export interface Target {
  scrapePool: string;
  scrapeUrl: string;
  health: string;
  lastError: string;
  labels: Record<string, string>;
}

export interface Sample {
  labels: Record<string, string>;
  value: number;
}

/** The HTTP API of Prometheus, or of a program that shares it. */
export class PrometheusApi {
  /** Waits until the pod is ready. */
  static async ofPod(namespace: string, pod: string, port = 9090): Promise<PrometheusApi> {
    await readyPod(namespace, pod);
    return new PrometheusApi(`http://${await podAddress(namespace, pod, port)}`);
  }

  constructor(readonly url: string) {}

  /** The `data` of `/api/v1/PATH`. */
  async get(path: string, params: Record<string, string> = {}): Promise<any> {
    const url = `${this.url}/api/v1/${path}?${new URLSearchParams(params)}`;
    const response = await fetch(url, { signal: AbortSignal.timeout(20_000) });
    if (!response.ok) throw new Error(`${url}: ${response.status} ${await response.text()}`);
    return ((await response.json()) as any).data;
  }

  async targets(scrapePool?: string): Promise<Target[]> {
    const { activeTargets } = await this.get('targets', { state: 'active' });
    return activeTargets.filter((target: Target) => scrapePool === undefined || target.scrapePool === scrapePool);
  }

  async query(query: string, params: Record<string, string> = {}): Promise<Sample[]> {
    const { result } = await this.get('query', { query, ...params });
    return result.map((sample: any) => ({ labels: sample.metric, value: Number(sample.value[1]) }));
  }
}
