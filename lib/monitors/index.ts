export { Monitor } from './monitor';
export { PodMonitor } from './pod-monitor';
export { Probe } from './probe';
export { type IProber, Prober } from './prober';
export { PrometheusRule } from './prometheus-rule';
export { Rule } from './rule';
export { ScrapeConfig } from './scrape-config';
export { ServiceMonitor } from './service-monitor';
