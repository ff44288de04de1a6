export type { SelectorSyncSetProps, SyncedSecret, SyncSetOptions, SyncSetProps } from './props';
export { SelectorSyncSet, SyncSet } from './sync-sets';
