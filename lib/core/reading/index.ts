export { findObject } from './find-object';
export { apiObjectOf, isOurs, readManifest, type Manifest } from './manifest';
