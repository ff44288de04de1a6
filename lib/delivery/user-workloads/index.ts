export { OpenShiftUserWorkloads, type OpenShiftUserWorkloadsProps } from './openshift';
export type { UserWorkloadsProps } from './props';
export { UserWorkloads } from './user-workloads';
