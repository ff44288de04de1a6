export { PrometheusOperator } from './prometheus-operator';
export type { PrometheusOperatorAttributes, PrometheusOperatorProps } from './props';
export { PrometheusOperatorCrds, type PrometheusOperatorCrdsProps } from './crds';
export { InstallApproval, OlmPrometheusOperator, type OlmPrometheusOperatorProps } from './olm';
