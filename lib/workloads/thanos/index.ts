export { ThanosQuery, type ThanosQueryProps } from './query';
export type { ThanosSidecarOptions } from './sidecar';
