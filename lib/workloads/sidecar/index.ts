export { SidecarLogLevel, type SidecarOptions } from './options';
export { type ContainerExtras, Sidecar } from './sidecar';
