export { ThanosQuery } from './query';
export type { ThanosQueryOptions, ThanosQueryProps } from './query-props';
export type { ThanosSidecarOptions } from './sidecar';
