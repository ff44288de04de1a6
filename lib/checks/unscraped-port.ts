import { scalarText } from '../formats/json';
import { defineCheck, issue } from './definition';
import { type PodOwner, type Service, titleOf } from './inventory';
import { METRICS_PORT_NAMES } from './pods';
import type { Scrape } from './targets';

/** A Service that leads only to the app's own port, while its pods serve metrics on another. */
export const unscrapedPort = defineCheck({
  codes: {
    'metrics-port-not-scraped': [
      'warning',
      'targets',
      'The pods declare a port named `metrics` or `http-metrics`, which their Service does not expose, and the monitor scrapes another.',
      'Add that port to the Service and scrape it, or use a PodMonitor.',
    ],
  },
  run({ targets }, report) {
    const scrapes = [...targets.values()].flatMap((outcome) => outcome.scrapes);
    const scraped = new Set(scrapes.map(({ target, port }) => `${target.index}:${port}`));
    for (const [monitor, outcome] of targets) {
      for (const scrape of outcome.scrapes) {
        const { target, via, path, port } = scrape;
        const missed = missedPort(scrape);
        if (!via || !missed || scraped.has(`${target.index}:${missed.number}`)) continue;
        const message =
          `it scrapes port ${port}, but ${titleOf(target)} declares ${missed.name} (${missed.number}), which ` +
          `${titleOf(via)} does not expose; add that port to the Service and scrape it, or use a PodMonitor`;
        report(monitor, issue('metrics-port-not-scraped', `${path}.port`, message));
      }
    }
  },
});

function missedPort({ target, via, endpoint, port }: Scrape): PodOwner['ports'][number] | undefined {
  const declared = via ? (target as PodOwner).ports.filter(({ name = '' }) => METRICS_PORT_NAMES.includes(name)) : [];
  if (declared.length === 0) return undefined;
  // A path, or a name such as `app-metrics`, shows that this port was chosen for its own metrics.
  const isDeliberate = (endpoint.path ?? '/metrics') !== '/metrics' || /metrics|prom/.test(scalarText(endpoint.port));
  // An exporter such as kube-state-metrics serves only the metrics about itself on the port `metrics`.
  const isExporter = /metrics|exporter/.test((via as Service).name);
  const exposed = [port, ...(via as Service).ports.map((servicePort) => servicePort.target)];
  const isReachable = declared.some(({ name = '', number }) => exposed.includes(name) || exposed.includes(number));
  return isDeliberate || isExporter || isReachable ? undefined : declared[0];
}
