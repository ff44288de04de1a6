import { cluster, namespace, pod } from './kubernetes';
import { probes, stack } from './monitoring';
import { node } from './node';
import { build } from './panels';

/** The JSON of each dashboard, by name. */
export function generateDashboards(): Record<string, string> {
  const layouts = [cluster, node, namespace, pod, stack, probes];
  return Object.fromEntries(layouts.map((layout) => [layout.name, JSON.stringify(build(layout))]));
}
