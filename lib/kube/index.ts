// `kubeconfig` is left out on purpose: it brings the client library into any bundle that imports it.
export * from './backoff';
export * from './cache';
export * from './cache-group';
export * from './client';
export * from './connection';
export * from './errors';
export * from './resources';
