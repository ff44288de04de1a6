export { KubeletEndpoints } from './kubelet-endpoints';
export { IpFamily, type KubeletEndpointsProps, type KubeletWriterOptions, NodeAddressType } from './props';
