import type { CacheState, KubeClient } from '../../kube';
import type { Owner } from './manifests';
import type { KubeletTarget } from './targets';

export interface StoreContext {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly owner: Owner;
  /** Aborts once this pod may no longer write. */
  readonly signal: AbortSignal;
  readonly onChange: () => void;
  readonly onError: (error: unknown) => void;
}

/** One kind of object that lists the kubelets. */
export interface Store {
  readonly cache: { readonly state: CacheState; readonly syncedAt: number; stop(): void };
  /** Other writers' objects that claim our Service, as KIND/NAME. */
  foreignObjects(): string[];
  /** The writes that would make it list just these, in order. None, where it does. */
  writesFor(targets: readonly KubeletTarget[]): (() => Promise<void>)[];
}
