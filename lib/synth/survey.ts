import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { oncePerRun } from '../cdk8s/lifecycle';
import { readManifest } from '../cdk8s/manifest';
import { isOurs, type KubeObject } from '../cdk8s/objects';
import type { AlertmanagerDescription, CheckedObject, CheckInput, ScraperDescription } from '../checks/input';
import type { Problem } from '../diagnostics/diagnostic';
import { unlisted } from '../formats/json';
import { isAlertmanager } from '../interfaces/alertmanager';
import { type IScraper, isScraper } from '../interfaces/scraper';

/** What a construct knows of its object, and the manifest does not show. */
export interface ObjectIntent extends Pick<CheckedObject, 'problems' | 'builtIn' | 'readBy' | 'sloPeriodMs'> {
  /** It is no longer in the tree where it is only embedded. */
  readonly object: ApiObject;
  readonly declaredFor?: readonly IScraper[];
  readonly embeddedIn?: readonly IScraper[];
  /** A problem of the manifest in the words of the props. */
  readonly inProps: (problem: Problem<string>) => Pick<Problem, 'path' | 'message'>;
}

/** An object of the app, with the construct that a user knows it by. */
export interface Surveyed extends CheckedObject, Partial<Pick<ObjectIntent, 'inProps'>> {
  readonly construct: IConstruct;
  readonly object: ApiObject;
}

function hasIntent(construct: IConstruct | undefined): construct is IConstruct & { _intent(): ObjectIntent } {
  return construct !== undefined && '_intent' in construct;
}

function isBuiltIn(wrapper: IConstruct | undefined, object: ApiObject): boolean {
  return wrapper !== undefined && Reflect.get(wrapper, '_builtIn') === true && !(object as KubeObject).patched;
}

/** The same object throughout a run, since compiled monitors are remembered by it. */
export function descriptionOf(scraper: IScraper, within: IConstruct): ScraperDescription {
  return oncePerRun(within, scraper, () => scraper._describe());
}

/** Reads the whole app, for the checks. */
export function survey(root: IConstruct): CheckInput & { objects: Surveyed[] } {
  const constructs = root.node.findAll();
  const scrapers = new Scrapers(root, constructs.filter(isScraper));
  const objects: Surveyed[] = [];
  for (const construct of constructs) {
    const wrapper = construct.node.id === 'Resource' ? construct.node.scope : undefined;
    const intent = hasIntent(construct) ? construct._intent() : undefined;
    const object = (intent?.object ?? construct) as ApiObject;
    if (!ApiObject.isApiObject(object) || (!intent && hasIntent(wrapper))) continue;
    for (const manifest of unlisted(readManifest(object))) {
      objects.push({
        manifest,
        problems: intent?.problems,
        readBy: intent?.readBy,
        sloPeriodMs: intent?.sloPeriodMs,
        inProps: intent?.inProps,
        construct: intent ? construct : (wrapper ?? construct),
        object,
        ours: isOurs(object),
        builtIn: intent?.builtIn ?? isBuiltIn(wrapper, object),
        chart: oncePerRun(root, object.chart, () => object.chart.node.path),
        declaredFor: intent?.declaredFor && scrapers.of(intent.declaredFor),
        embeddedIn: intent?.embeddedIn && scrapers.of(intent.embeddedIn),
      });
    }
  }
  const described = constructs.filter(isAlertmanager).map((one) => one._describeAlerting());
  const named = objects.filter(({ readBy }) => readBy).flatMap(({ readBy = [] }) => readBy);
  return { objects, scrapers: scrapers.all(), alertmanagers: distinctAlertmanagers([...described, ...named]) };
}

/** A construct knows more than a reference to it. Two constructs of one name are for two clusters. */
function distinctAlertmanagers(all: readonly AlertmanagerDescription[]): AlertmanagerDescription[] {
  const own = all.filter(({ origin }) => origin === 'construct');
  const kept = all.filter(
    (one) =>
      one.origin === 'construct' ||
      !own.some(({ name, namespace }) => name === one.name && namespace === one.namespace),
  );
  return [...new Map(kept.map((one) => [JSON.stringify(one), one])).values()];
}

/** Many references may describe one Prometheus, which may be in the app as well. */
class Scrapers {
  private readonly known = new Map<IScraper, ScraperDescription>();
  private readonly byName = new Map<string, ScraperDescription>();

  constructor(
    private readonly root: IConstruct,
    constructs: readonly IScraper[],
  ) {
    for (const construct of constructs) {
      const description = descriptionOf(construct, root);
      if (description.origin === 'elsewhere') continue;
      this.known.set(construct, description);
      this.byName.set(accountOf(description), description);
    }
    this.of(constructs);
  }

  public of(constructs: readonly IScraper[]): ScraperDescription[] {
    return [...new Set(constructs.map((construct) => this.known.get(construct) ?? this.learn(construct)))];
  }

  public all(): ScraperDescription[] {
    return [...new Set(this.known.values())];
  }

  private learn(construct: IScraper): ScraperDescription {
    // One of another app is elsewhere too.
    const reference: ScraperDescription = { ...descriptionOf(construct, this.root), origin: 'elsewhere' };
    const text = JSON.stringify(reference);
    const known = this.byName.get(accountOf(reference)) ?? this.byName.get(text) ?? reference;
    this.byName.set(text, known);
    this.known.set(construct, known);
    return known;
  }
}

function accountOf({ scrapeAccount }: ScraperDescription): string {
  return `${scrapeAccount.namespace}/${scrapeAccount.name}`;
}
