export * as monitoring from '../imports/monitoring.coreos.com';
export { MonitoringCrds, type MonitoringCrdsProps } from './monitors/crds';

export { type IAlertmanager } from './core/alertmanager';
export { Auth, type OAuth2Options } from './core/auth';
export { ConfigMapKey, SecretKey } from './core/keys';
export { Namespaces, type NamespacesAttributes } from './core/namespaces';
export { type IPrometheusOperator } from './core/operator';
export { DiscoveryRole, PermissionScope } from './core/permissions';
export { Relabel, type ReplaceOptions } from './core/relabel';
export { type IMonitor, type IScraper, type ScraperAttributes } from './core/scraper';
export { Tls, type TlsOptions } from './core/tls';
export { type NetworkPolicyOptions, type PodOptions, PullPolicy } from './workloads/pod/options';
export { type ClaimOptions, type PersistentStorageOptions, Storage } from './workloads/pod/storage';

export { SidecarLogLevel, type SidecarOptions } from './workloads/sidecar';
