// The names that users' queries, dashboards and routes refer to.
import { parse } from 'yaml';
import { compile, compileBase, compileObject, createContext, renderConfig } from '../../lib/compiler';
import { settingsOf } from '../support/settings';

/** Each configuration that these objects lead to: the sidecars', and that of the monitors that are objects. */
function configurationsOf(objects: any[]): { prometheus: string; rules: string[] }[] {
  const workloads = objects.flatMap(({ kind, metadata }) =>
    kind === 'ConfigMap' ? (/^(prom.*)-settings$/.exec(metadata.name)?.[1] ?? []) : [],
  );
  const ofSidecars = workloads.map((workload) => {
    const { scraper, embedded } = settingsOf(objects, workload).config;
    const context = createContext(scraper);
    const base = compileBase(context);
    const fragments = [
      ...base.fragments,
      ...embedded.map((object: unknown) => compileObject(object, context, { embedded: true })),
    ];
    const rules = fragments.flatMap(({ ruleFile }) => ruleFile?.content ?? []);
    return { prometheus: renderConfig(base, fragments, () => 'secret'), rules };
  });
  const { files } = compile(objects.filter(({ kind }) => !['Prometheus', 'PrometheusAgent'].includes(kind)));
  const rules = Object.entries(files).flatMap(([path, text]) => (path.startsWith('rules/') ? text : []));
  return [...ofSidecars, { prometheus: files['prometheus.yml'], rules }];
}

/** The last rule that sets `job` decides. One that copies a label leaves the earlier value where that is absent. */
function jobLabelOf({ job_name, relabel_configs = [], static_configs = [] }: any): string {
  let job = static_configs[0]?.labels?.job ?? job_name;
  for (const { target_label, source_labels, replacement } of relabel_configs) {
    if (target_label !== 'job') continue;
    const copies = source_labels && (replacement === undefined || replacement.includes('$'));
    job = copies ? `<${source_labels.join(';')}>${job === job_name ? '' : ` or ${job}`}` : replacement;
  }
  return job;
}

export function scrapeFacts(objects: any[]): { pools: string[]; alerts: string[] } {
  const configurations = configurationsOf(objects);
  const jobs = configurations.flatMap(({ prometheus }) => parse(prometheus).scrape_configs ?? []);
  const groups = configurations.flatMap(({ rules }) => rules).flatMap((text) => parse(text).groups);
  return {
    pools: jobs.map((job) => `pool ${job.job_name}: job ${jobLabelOf(job)}`),
    alerts: groups.flatMap(({ rules }) => rules).flatMap(({ alert }) => alert ?? []),
  };
}
