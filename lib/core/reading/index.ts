export { findObject } from './find-object';
export { apiObjectOf, isOurs, readManifest, withManifests, type Manifest } from './manifest';
