import type { CoreV1Event } from '@kubernetes/client-node';
import { EVENTS } from '../../../kube';
import type { Labels } from '../../../formats/json';
import { compareText } from '../../../formats/text';
import { counted } from '../../report';
import type { Reader } from '../instances';
import { broken, type LinkInput, type Link, ok, some, unchecked, type Verdict } from '../link';
import { askEach, isServing, podsOf } from '../prometheus-pods';
import type { Pod } from './selected';

export interface Target {
  readonly labels: Labels;
  readonly scrapePool: string;
  readonly scrapeUrl: string;
  readonly health: 'up' | 'down' | 'unknown';
  readonly lastError: string;
}

interface RuleGroup {
  readonly file: string;
  readonly name: string;
  readonly rules: readonly { readonly name: string; readonly health: string; readonly lastError?: string }[];
}

const SHARD_LABELS = ['cdk8s-prometheus/shard', 'operator.prometheus.io/shard'];

export const runningLink: Link<Reader> = async (subject) => {
  const { namespace, sidecarAccount } = subject.instance;
  const pods = await podsOf(subject);
  if (pods.length === 0) {
    const operator = sidecarAccount ? '' : " If there is no workload, read the operator's log.";
    return broken('it has no pod', `See why with kubectl events -n ${namespace}.${operator}`);
  }
  const shardOf = ({ metadata: { labels = {} } }: Pod): string => SHARD_LABELS.map((key) => labels[key]).join();
  const served = new Set(pods.filter(isServing).map(shardOf));
  const down = pods.filter((pod) => !served.has(shardOf(pod)));
  if (down.length === 0) return ok(`${pods.filter(isServing).length} of ${counted(pods.length, 'pod')} ready`);
  const remedy = `See why with kubectl describe pod -n ${namespace} ${down[0].metadata.name}.`;
  return broken(`not ready: ${some(down.map((pod) => `${pod.metadata.name} (${troubleOf(pod)})`))}`, remedy);
};

function troubleOf({ status }: Pod): string {
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const stuck = containers.find(({ ready }) => !ready);
  return stuck ? `${stuck.name}: ${stuck.state?.waiting?.reason ?? 'not ready'}` : `${status?.phase}`;
}

export const configurationLink: Link = async (subject) => {
  const { monitor, fragment } = subject;
  const lacking = monitor.kind === 'PrometheusRule' ? await lackingRules(subject) : await lackingJobs(subject);
  if (lacking.length === 0)
    return ok(`Prometheus has ${monitor.kind === 'PrometheusRule' ? 'its groups' : some(fragment.jobNames)}`);
  return notLoaded(subject, lacking);
};

export async function notLoaded(subject: LinkInput<Reader>, lacking: readonly Pod[]): Promise<Verdict> {
  const { name, namespace } = lacking[0].metadata;
  const log = subject.instance.sidecarAccount
    ? `Read kubectl logs -n ${namespace} ${name} -c sidecar.`
    : "The operator's change takes a minute or two to arrive; after that, read its log.";
  const finding = `it is not in the configuration of ${some(lacking.map(({ metadata }) => metadata.name))}`;
  return broken([finding, ...(await lastWarning(subject))].join('\n'), log);
}

async function lackingJobs(subject: LinkInput): Promise<Pod[]> {
  const { jobNames } = subject.fragment;
  const pools = await askEach<{ scrapePools: string[] }>(subject, 'scrape_pools');
  if (pools.every(({ data }) => jobNames.every((job) => data.scrapePools.includes(job)))) return [];
  // A new job gets its pool only at the next update of the targets. The configuration is large, so it is read second.
  const configs = await askEach<{ yaml: string }>(subject, 'status/config');
  const complete = (yaml: string): boolean => jobNames.every((job) => yaml.includes(`\n- job_name: ${job}\n`));
  return configs.filter(({ data }) => !complete(data.yaml)).map(({ pod }) => pod);
}

async function lackingRules(subject: LinkInput): Promise<Pod[]> {
  const { groups = [] } = (subject.monitor.spec ?? {}) as { groups?: { name: string }[] };
  const complete = (loaded: RuleGroup[]): boolean =>
    groups.every(({ name }) => loaded.some((group) => group.name === name));
  return (await ruleGroups(subject)).filter((answer) => !complete(answer.groups)).map(({ pod }) => pod);
}

async function ruleGroups(subject: LinkInput): Promise<{ pod: Pod; groups: RuleGroup[] }[]> {
  const { namespace, name, uid } = subject.monitor.metadata;
  const ending = subject.instance.sidecarAccount ? subject.fragment.ruleFile?.path : `${namespace}-${name}-${uid}.yaml`;
  const answers = await askEach<{ groups: RuleGroup[] }>(subject, 'rules', { exclude_alerts: 'true' });
  return answers.map(({ pod, data }) => ({
    pod,
    groups: data.groups.filter(({ file }) => file.endsWith(`/${ending}`)),
  }));
}

/** The sidecar and the operator both say in an Event why they left an object out. */
export async function lastWarning({ cluster, monitor: { metadata } }: LinkInput<Reader>): Promise<string[]> {
  if (!metadata.uid) return [];
  const fieldSelector = `involvedObject.uid=${metadata.uid},type=Warning`;
  const events = await cluster
    .list<CoreV1Event>({ resource: EVENTS, namespace: metadata.namespace, fieldSelector })
    .catch(() => []);
  const timeOf = (event: CoreV1Event): string => String(event.lastTimestamp ?? event.metadata.creationTimestamp);
  const latest = [...events].sort((a, b) => compareText(timeOf(a), timeOf(b))).at(-1);
  return latest ? [`its last Event: ${latest.message}`] : [];
}

export const targetLink: Link = async (subject) => {
  if (subject.fragment.jobNames.length === 0) return undefined;
  const targets = await targetsOf(subject);
  const empty = subject.fragment.jobNames.filter((job) => !targets.some(({ scrapePool }) => scrapePool === job));
  if (empty.length === 0) return ok(counted(new Set(targets.map(keyOf)).size, 'target'));
  return broken(
    `${some(empty)} has no active target`,
    'A new job needs up to 10 s. After that, its relabelings drop every target, or its discovery finds none: ' +
      "Prometheus's page /service-discovery shows the labels before and after. It keeps only some of a job's " +
      "dropped targets; raise the monitor's keepDroppedTargets to see more.",
  );
};

export const scrapeLink: Link = async (subject) => {
  if (subject.fragment.jobNames.length === 0) return undefined;
  const targets = await targetsOf(subject);
  const total = counted(new Set(targets.map(keyOf)).size, 'target');
  const down = [...new Map(targets.filter(({ health }) => health === 'down').map((t) => [keyOf(t), t])).values()];
  if (down.length > 0) {
    const errors = down.slice(0, 3).map(({ scrapeUrl, lastError }) => `${scrapeUrl}: ${lastError}`);
    return broken([`${down.length} of ${total} down`, ...errors].join('\n'), remedyFor(down[0].lastError));
  }
  const up = new Set(targets.filter(({ health }) => health === 'up').map(keyOf));
  const waiting = new Set(targets.map(keyOf).filter((key) => !up.has(key)));
  return waiting.size > 0 ? unchecked(`${waiting.size} of ${total} not scraped yet`) : ok(`${total} up`);
};

export const evaluationLink: Link = async (subject) => {
  const rules = (await ruleGroups(subject)).flatMap(({ groups }) => groups).flatMap((group) => group.rules);
  const failed = rules.find(({ health }) => health === 'err');
  if (failed)
    return broken(`${failed.name}: ${failed.lastError}`, "Try the rule's expression on Prometheus's query page.");
  return rules.some(({ health }) => health === 'unknown') ? unchecked('not evaluated yet') : ok('no rule fails');
};

/** Those of all shards and replicas. */
export async function targetsOf(subject: LinkInput): Promise<Target[]> {
  const ask = (scrapePool: string): Promise<{ data: { activeTargets: Target[] } }[]> =>
    askEach(subject, 'targets', { state: 'active', scrapePool });
  return (await Promise.all(subject.fragment.jobNames.map(ask))).flat().flatMap(({ data }) => data.activeTargets);
}

function keyOf({ scrapePool, scrapeUrl }: Target): string {
  return `${scrapePool} ${scrapeUrl}`;
}

/** The first that matches. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /connection refused/,
    'Nothing listens there. Check the port, and that the program listens on all addresses, not 127.0.0.1.',
  ],
  [/HTTP status 401/, "The credentials are missing or wrong: check the endpoint's authentication."],
  [
    /HTTP status 403/,
    'The target refuses this identity. A kubelet requires `get` on nodes/metrics. Most other targets require `get` on the URL /metrics.',
  ],
  [/HTTP status 404/, "The target serves nothing at this path: set the endpoint's `path`."],
  [/HTTP response to HTTPS client/, 'The target speaks plain HTTP: remove the scheme https from the endpoint.'],
  [
    /HTTP status 400|malformed HTTP response/,
    'The target may speak HTTPS, or no HTTP at all: check the scheme and the port.',
  ],
  [/HTTP status 5\d\d/, 'The target itself reports an error: read its log.'],
  [/x509:|tls:/, "The endpoint's TLS settings need the target's CA, and a `serverName` that its certificate has."],
  [/no such host/, 'The name does not resolve from the Prometheus pod: check its spelling and its namespace.'],
  [
    /deadline exceeded|i\/o timeout|no route to host/,
    'A NetworkPolicy or a firewall blocks the connection, or the target needs a longer `scrapeTimeout`.',
  ],
  [
    /limit exceeded/,
    "Drop series with `metricRelabelings`, or raise the limit: the monitor's own, or the enforced one.",
  ],
  [/Content-Type/, 'Check the path. For a target that states no known format, set `fallbackScrapeProtocol`.'],
  [
    /while parsing|expected |invalid metric|strconv\./,
    'The answer is not in a metrics format: check the path, then try promtool check metrics.',
  ],
];

function remedyFor(scrapeError: string): string {
  return (
    REMEDIES.find(([symptom]) => symptom.test(scrapeError))?.[1] ?? 'Fetch that URL from another pod, and compare.'
  );
}
