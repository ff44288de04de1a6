import { App, Chart, Testing } from 'cdk8s';

/** The objects of one chart, with ways to pick them out. */
export class Manifests {
  static of(build: (chart: Chart) => void, namespace = 'monitoring'): Manifests {
    const chart = new Chart(new App(), 'chart', { namespace });
    build(chart);
    return new Manifests(JSON.parse(JSON.stringify(Testing.synth(chart))));
  }

  constructor(readonly all: any[]) {}

  ofKind(...kinds: string[]): any[] {
    return this.all.filter((object) => kinds.includes(object.kind));
  }

  /** Throws unless there is exactly one. */
  one(kind: string, name?: string): any {
    const found = this.ofKind(kind).filter(({ metadata }) => name === undefined || metadata.name === name);
    if (found.length !== 1) throw new Error(`There are ${found.length} of ${kind} ${name ?? ''}`);
    return found[0];
  }

  /** What an account may do, as `WHERE: VERBS RESOURCE[=NAMES]`. */
  permissionsOf(account: string): string[] {
    const bindings = this.ofKind('RoleBinding', 'ClusterRoleBinding').filter(
      ({ subjects }) => subjects[0].name === account,
    );
    const lines = bindings.flatMap(({ roleRef, metadata: { namespace } }) => {
      const role = this.ofKind(roleRef.kind).find(
        ({ metadata }) => metadata.name === roleRef.name && metadata.namespace === namespace,
      );
      return role.rules.flatMap(({ verbs, resources, resourceNames, nonResourceURLs }: any) =>
        (resources ?? nonResourceURLs).map(
          (resource: string) =>
            `${namespace ?? 'cluster'}: ${verbs} ${resource}${resourceNames ? `=${resourceNames}` : ''}`,
        ),
      );
    });
    return [...new Set<string>(lines)].sort();
  }
}
