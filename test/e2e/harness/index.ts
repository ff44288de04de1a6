export * from './eventually';
export * from './exporter';
export * from './images';
export * from './kubectl';
export * from './namespaces';
export * from './pods';
export * from './prometheus-api';
export * from '../../support/needs';
