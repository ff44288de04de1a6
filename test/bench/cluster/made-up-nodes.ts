import { type KubeClient, NODES, pathOf } from '../../../lib/kube';
import { MADE_UP_LABEL, madeUpNode } from '../../e2e/harness/nodes';
import { isSealed } from '../../e2e/harness/pods';

const PARALLEL_WRITES = 16;

/** Adds the made-up nodes numbered from 0 to `count - 1`. */
export async function createNodes(client: KubeClient, count: number): Promise<void> {
  if (!isSealed) throw new Error('Made-up nodes belong on the sealed cluster only');
  let next = 0;
  const worker = async () => {
    while (next < count) await client.create({ resource: NODES }, madeUpNode(next++), { deadlineMs: 60_000 });
  };
  await Promise.all(Array.from({ length: PARALLEL_WRITES }, worker));
}

export async function deleteNodes(client: KubeClient): Promise<void> {
  const names: string[] = [];
  for await (const { items } of client.pages({ resource: NODES, labelSelector: MADE_UP_LABEL })) {
    names.push(...items.map(({ metadata }) => metadata.name));
  }
  const worker = async () => {
    for (let name = names.pop(); name; name = names.pop()) {
      await client.text(pathOf({ resource: NODES, name }), { method: 'DELETE', deadlineMs: 60_000 });
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_WRITES }, worker));
}
