export type PrometheusSpec = Record<string, unknown>;
