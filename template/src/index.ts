export { MonitoringProject, type MonitoringProjectOptions } from './monitoring-project';
