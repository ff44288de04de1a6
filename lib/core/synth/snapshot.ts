import type { ApiObject } from 'cdk8s';
import { Fragments } from '../../checks';
import { type Manifest, readManifest, withManifests } from '../reading';
import type { IScraper, ScraperDescription } from '../scraper';

/** The app once users are done with it, so that grants and checks render and compile each object once between them. */
export class Snapshot {
  public readonly fragments = new Fragments();
  /** Set once the checks have passed. */
  public checked = false;
  private readonly specs = new Map<object, Manifest>();
  private readonly manifests = new Map<ApiObject, Manifest>();
  private readonly descriptions = new Map<IScraper, ScraperDescription>();

  /** A monitor's spec. The output that follows the checks takes the one that they saw, and reads no Service again. */
  public spec(monitor: object, render: () => Manifest): Manifest {
    if (!this.checked) {
      this.specs.set(monitor, render());
      return this.specs.get(monitor) as Manifest;
    }
    const spec = this.specs.get(monitor) ?? render();
    this.specs.delete(monitor);
    return spec;
  }

  public manifest(object: ApiObject): Manifest {
    return withManifests(this.manifests, () => readManifest(object));
  }

  public description(scraper: IScraper): ScraperDescription {
    const description = this.descriptions.get(scraper) ?? describe(scraper);
    this.descriptions.set(scraper, description);
    return description;
  }
}

/** What typed-in attributes leave out is unknown, and must not be held against a monitor. */
function describe(scraper: IScraper): ScraperDescription {
  const description = scraper._describe();
  return description.complete ? description : { ...description, scraper: { ...description.scraper, assumed: true } };
}
