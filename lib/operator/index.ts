export { PrometheusOperator } from './prometheus-operator';
export type { PrometheusOperatorAttributes, PrometheusOperatorProps } from './props';
