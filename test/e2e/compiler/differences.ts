type Edit = (theirs: any, ours: any, spec: any) => void;

/**
 * Every way in which our configuration departs from the operator's. Each has a row of this title in
 * docs/compatibility.md, and edits the two sides until that difference, and no other, is gone.
 */
export interface Difference {
  title: string;
  /** All of the configuration but its jobs. */
  config?: Edit;
  /** The jobs by name. */
  jobs?: Edit;
  /** One job that both sides have. */
  job?: Edit;
  /** The rule files by name. */
  rules?: Edit;
}

function dropRules(holder: any, unwanted: (rule: any) => boolean): void {
  if (holder.relabel_configs) holder.relabel_configs = holder.relabel_configs.filter((rule: any) => !unwanted(rule));
}

const mentions = (label: string) => (rule: any) => rule.target_label === label || rule.source_labels?.includes(label);
const isSharding = mentions('__tmp_hash');
const movesFamily = mentions('__meta_kubernetes_endpointslice_address_type');
const isScrapeConfig = (job: any) => job.job_name.startsWith('scrapeConfig/');

export const DIFFERENCES: Difference[] = [
  {
    title: 'No rules for a single shard',
    job: (theirs, _, { shards = 1 }) => {
      dropRules(theirs, (rule) => mentions('__tmp_current_shard')(rule) || (shards === 1 && isSharding(rule)));
    },
  },
  {
    title: 'Dual-stack Services',
    job: (_, ours) => dropRules(ours, movesFamily),
    config: (_, ours) => ours.alerting?.alertmanagers.forEach((each: any) => dropRules(each, movesFamily)),
  },
  {
    title: 'Dots in selectors',
    job: (_, ours) => {
      for (const rule of ours.relabel_configs ?? []) {
        if (rule.source_labels?.[1]?.includes('_labelpresent_')) rule.regex = rule.regex.replaceAll('\\.', '.');
      }
    },
  },
  {
    title: 'Dollar signs',
    config: (theirs, ours) => {
      if (ours.global.external_labels?.plan === 'cost$$tier') theirs.global.external_labels.plan = 'cost$$tier';
    },
  },
  {
    title: 'Every job is sharded',
    job: (theirs, ours) => {
      const hashesItself = theirs.relabel_configs?.some((rule: any) => rule.action === 'hashmod');
      if (hashesItself && !theirs.relabel_configs.some(isSharding)) dropRules(ours, isSharding);
    },
  },
  {
    title: 'Enforcement reaches every ScrapeConfig',
    job: (theirs, ours, { enforcedNamespaceLabel, overrideHonorTimestamps }) => {
      if (!isScrapeConfig(ours)) return;
      const enforces = (rule: any) => rule.target_label === enforcedNamespaceLabel && !rule.source_labels;
      if (enforcedNamespaceLabel && !theirs.relabel_configs.some(enforces)) dropRules(ours, enforces);
      if (overrideHonorTimestamps) theirs.honor_timestamps = false;
    },
  },
  {
    title: "A monitor's credentials beat its scrape class's",
    job: (theirs) => {
      const hasOwn = ['basic_auth', 'oauth2', 'bearer_token', 'bearer_token_file'].some((key) => theirs[key]);
      if (hasOwn) delete theirs.authorization;
    },
  },
  {
    title: 'One pod selector on a node agent',
    job: (theirs, _, { mode }) => {
      const search = theirs.kubernetes_sd_configs?.[0];
      if (mode === 'DaemonSet') search.selectors = [Object.assign({}, ...search.selectors)];
    },
  },
  {
    title: '`ownNamespace` is written by name',
    job: (theirs, ours) => {
      const namespaces = theirs.kubernetes_sd_configs?.[0].namespaces;
      if (!namespaces?.own_namespace) return;
      namespaces.names = [...namespaces.names, ours.job_name.split('/')[1]].sort();
      delete namespaces.own_namespace;
    },
  },
  {
    title: 'Azure discovery keeps its HTTP settings',
    job: (_, ours) => {
      const lost = /^(basic_auth|authorization|oauth2|tls_config|proxy_.*|no_proxy|follow_redirects|enable_http2)$/;
      for (const search of ours.azure_sd_configs ?? []) {
        for (const key of Object.keys(search).filter((each) => lost.test(each))) delete search[key];
      }
    },
  },
  {
    title: "OpenStack's `availability` is lower-cased",
    job: (theirs) =>
      theirs.openstack_sd_configs?.forEach((search: any) => (search.availability = search.availability.toLowerCase())),
  },
  {
    title: '`matchFirstNetwork` before 2.54.1',
    jobs: (theirs, ours, { version }) => {
      if (version !== '2.53.0') return;
      for (const name of Object.keys(ours)) if (ours[name].docker_sd_configs && !theirs[name]) delete ours[name];
    },
  },
  {
    title: 'Queries in templates',
    rules: (theirs, ours, { enforcedNamespaceLabel }) => {
      if (!enforcedNamespaceLabel) return;
      for (const name of Object.keys(theirs))
        if (!ours[name] && /\| query\b/.test(JSON.stringify(theirs[name]))) delete theirs[name];
    },
  },
];
