export { SidecarLogLevel, type SidecarOptions } from './options';
export { checkSidecarOptions, type ContainerExtras, DEFAULT_SIDECAR_IMAGE, Sidecar } from './sidecar';
