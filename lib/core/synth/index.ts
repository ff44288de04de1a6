export { enableChecks } from './app-checks';
export { type MonitorIntent, registerMonitor } from './registry';
