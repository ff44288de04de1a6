import type { ObjectId } from '../../diagnostics/diagnostic';
import { isSmallRegex, regexMatches } from '../../languages/regex';
import { KINDS } from '../../schema/kinds';
import type { ScrapeClass } from '../../schema/prometheus-spec';
import type { Endpoint, MonitoringKind, RelabelConfig } from '../../schema/types';
import { COSTS } from '../cost';
import { type EndpointRole, relabelingsUnder } from '../discovery/endpoint-labels';
import type { Context } from '../context';
import type { FieldCursor } from '../field-cursor';
import { convert, type FieldRules, lowerCased } from '../fields';
import type { HttpClient } from '../http-client';
import { metaName } from '../label-names';
import { compileRelabelings, copyLabel, setLabel } from '../relabeling';
import { enforcedLabel } from '../rules/enforcement';
import { type Config, measure } from '../serialize';
import { checkPath } from '../urls';
import { type Formats, formats } from './formats';
import { checkTimeout, type Limits, limits } from './limits';
import { clientWithClass, scrapeClassOf } from './scrape-class';
import { shardingRules } from './sharding';

type SharedFields = Formats & Limits & { readonly scrapeClass?: string };

type RequestFields = Pick<
  Endpoint,
  | 'interval'
  | 'scrapeTimeout'
  | 'path'
  | 'scheme'
  | 'params'
  | 'honorLabels'
  | 'honorTimestamps'
  | 'trackTimestampsStaleness'
  | 'metricRelabelings'
>;

const REQUEST_RULES: FieldRules<RequestFields> = {
  interval: 'scrape_interval',
  scrapeTimeout: true,
  path: 'metrics_path',
  scheme: lowerCased('scheme'),
  params: true,
  trackTimestampsStaleness: true,
};

/** What a kind of monitor says about one of its jobs. */
export interface Job {
  /** Of its endpoint, where the kind has several. */
  readonly index?: number;
  /** How to scrape, and where that is written. */
  readonly request: RequestFields & HttpClient & Pick<Endpoint, 'relabelings'>;
  readonly here: FieldCursor;
  /** Its discovery, and any other key that only this kind has. */
  readonly config: Config;
  /** Filters and standard labels, the scrape class's rules and the user's, in their order. */
  readonly targetRules: readonly Config[];
  readonly hashedLabel?: string;
  /** Where `request.path` is written, if not at `path`. */
  readonly pathCursor?: FieldCursor;
}

/** What the four kinds of monitor have in common: the scrape class, enforcement, limits and sharding. */
export class JobBuilder {
  readonly scrapeClass: Partial<ScrapeClass>;
  private readonly classCursor: FieldCursor;
  private readonly name: string;
  private readonly shared: Config;
  private readonly enforcement: Config[];

  constructor(spec: SharedFields, id: ObjectId, here: FieldCursor) {
    const prometheus = here.context.scraper.spec;
    this.name = `${KINDS[id.kind as MonitoringKind].prefix}/${id.namespace}/${id.name}`;
    this.classCursor = here.at('scrapeClass');
    this.scrapeClass = scrapeClassOf(spec.scrapeClass, this.classCursor);
    const { fallbackScrapeProtocol } = this.scrapeClass;
    const own = fallbackScrapeProtocol ? { fallbackScrapeProtocol, ...spec } : spec;
    this.shared = Object.assign(formats(own, here, 'job'), limits(spec, prometheus, 'job'));
    const label = enforcedLabel(prometheus, id);
    this.enforcement = label ? [setLabel(label.name, label.value)] : [];
  }

  classRules(role?: EndpointRole): Config[] {
    const here = this.classCursor.at('relabelings');
    const rules: RelabelConfig[] | undefined = this.scrapeClass.relabelings;
    return role ? relabelingsUnder(role, rules, here) : compileRelabelings(rules, here);
  }

  build({ index, request, here, config, targetRules, hashedLabel, pathCursor }: Job): Config {
    const name = index === undefined ? this.name : `${this.name}/${index}`;
    const { overrideHonorLabels, overrideHonorTimestamps } = here.context.scraper.spec;
    checkTimeout(request.scrapeTimeout, request.interval, here.at('scrapeTimeout'));
    checkPath(request.path, pathCursor ?? here.at('path'));
    checkSourceLabels(request.relabelings, absentFromTargets, here.at('relabelings'));
    checkSourceLabels(request.metricRelabelings, absentFromSamples, here.at('metricRelabelings'));
    const metricRules = [
      ...compileRelabelings(this.scrapeClass.metricRelabelings, this.classCursor.at('metricRelabelings')),
      ...compileRelabelings(request.metricRelabelings, here.at('metricRelabelings')),
      ...this.enforcement,
    ];
    const client = clientWithClass(request, here, this.scrapeClass, this.classCursor);
    const requestFields = convert<RequestFields, Context>(request, here, 'job', REQUEST_RULES);
    const job = {
      job_name: name,
      ...config,
      ...this.shared,
      ...client,
      ...requestFields,
      honor_labels: overrideHonorLabels ? undefined : request.honorLabels,
      honor_timestamps: overrideHonorTimestamps ? false : request.honorTimestamps,
      relabel_configs: [
        copyLabel('job', '__tmp_prometheus_job_name'),
        ...targetRules,
        ...this.enforcement,
        ...shardingRules(here.context, hashedLabel),
      ],
      metric_relabel_configs: metricRules.length > 0 ? metricRules : undefined,
    };
    addCostOf(job, here);
    return here.state.checkOnly ? { job_name: name, config, client } : job;
  }
}

interface BuiltJob {
  readonly relabel_configs: readonly Config[];
  readonly metric_relabel_configs?: readonly Config[];
  readonly params?: unknown;
  readonly static_configs?: readonly { readonly targets: readonly string[]; readonly labels?: unknown }[];
}

/** The jobs of a monitor share their parts in memory, so each is small until it is written out. */
function addCostOf(job: BuiltJob, here: FieldCursor): void {
  const { meter } = here;
  if (meter.overrun) return;
  const { relabel_configs: rules, metric_relabel_configs: metricRules = [], static_configs: lists = [] } = job;
  meter.addText(measure(job).bytes, here);
  for (const { regex } of [...rules, ...metricRules]) if (typeof regex === 'string') meter.addRegex(regex, here);
  const perTarget = lists.length > 0 ? measure(job.params).bytes + rules.length * COSTS.relabeledTarget : 0;
  for (const { targets, labels } of lists) {
    meter.add(targets.length * (perTarget + measure(labels).bytes), here, 'the labels and relabelings of each target');
  }
}

/** Why a label is never there at one stage of relabeling, and what to do; undefined where it may be. */
type Absence = (label: string) => readonly [reason: string, remedy: string] | undefined;

const absentFromTargets: Absence = (label) => {
  if (label === '__name__') return ['a target has no __name__', 'move this rule to metricRelabelings'];
  if (!label.startsWith('__meta_kubernetes_') || metaName(label) === label) return undefined;
  return [`discovery never makes ${label}`, `write ${metaName(label)}`];
};

const absentFromSamples: Absence = (label) =>
  label.startsWith('__meta_') || label === '__address__'
    ? [`${label} is removed before the scrape`, 'move this rule to relabelings']
    : undefined;

/** Prometheus reads an absent label as empty, so it loads such a rule and says nothing. */
function checkSourceLabels(rules: readonly RelabelConfig[] | undefined, absence: Absence, here: FieldCursor): void {
  if (!rules) return;
  const written = new Set<string | undefined>();
  for (const [index, rule] of rules.entries()) {
    const action = rule.action?.toLowerCase();
    const { sourceLabels = [], targetLabel } = rule;
    const absent = sourceLabels.map((label) => (written.has(label) ? undefined : absence(label)));
    if (absent[0] && absent.every(Boolean)) {
      const [reason, remedy] = absent[0];
      const failsBuild = action === 'keep' && refusesEmpty(rule, here);
      const effect = failsBuild ? 'nothing is kept' : 'this rule reads an empty value';
      here.at(index, 'sourceLabels').warn('absent-label', `${reason}, so ${effect}; ${remedy}`, { failsBuild });
    }
    // From here on, any label may be there.
    if (action === 'labelmap' || targetLabel?.includes('$')) return;
    written.add(targetLabel);
  }
}

const LONGEST_MATCHED_TEXT = 64;

function refusesEmpty({ regex, separator = ';', sourceLabels = [] }: RelabelConfig, here: FieldCursor): boolean {
  const separators = sourceLabels.length - 1;
  if (!regex || separators * separator.length > LONGEST_MATCHED_TEXT) return false;
  return (
    here.meter.admitRegex(regex, here) && isSmallRegex(regex) && !regexMatches(regex, separator.repeat(separators))
  );
}
