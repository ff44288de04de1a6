import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { KubeObject } from '../../cdk8s/objects';
import { refuse } from '../../findings/report';
import { appliedSize, isEscapedForFlux, NO_SUBSTITUTION } from '../../formats/delivery-tools';
import { checkProps } from '../../props/check';
import { nameOf } from '../../props/names';
import {
  DASHBOARD_FOLDER_ANNOTATION,
  DASHBOARD_LABEL,
  folderProblem,
  isTopLevel,
  MAX_DASHBOARD_BYTES,
  parseDashboard,
} from '../../sidecar-contract/dashboard';
import { enableChecks } from '../../synth/app-checks';

/** Client-side apply copies the object into an annotation of at most 256 KiB. The rest is left for metadata. */
const CLIENT_SIDE_APPLY_BYTES = 248 * 1024;
const CONFIG_MAP_BYTES = 1024 * 1024;

/** Properties of `GrafanaDashboard`. Give either `json` or `file`. */
export interface GrafanaDashboardProps {
  /**
   * The dashboard as JSON text, in any form that Grafana exports.
   * @default - read from `file`
   */
  readonly json?: string;
  /**
   * A JSON file, which is read at synth.
   * @default - `json` is given
   */
  readonly file?: string;
  /**
   * The folder that Grafana shows it in. `General` is its name for the top level.
   * @default - the top level
   */
  readonly folder?: string;
  /**
   * The ConfigMap is called `dashboard-<name>`.
   * @default - the construct's id
   */
  readonly name?: string;
  /**
   * The namespace of the ConfigMap. Grafana must read dashboards from it.
   * @default - the chart's
   */
  readonly namespace?: string;
  /**
   * More labels for the ConfigMap.
   * @default - none
   */
  readonly labels?: { [key: string]: string };
  /**
   * Set this if you use server-side apply. A dashboard then stays plain JSON up to 1 MiB, and is compressed above that.
   * @default - compressed above 248 KiB, so that plain `kubectl apply` accepts it
   */
  readonly serverSideApply?: boolean;
}

/** A dashboard in a labelled ConfigMap. Both this library's `Grafana` and the Grafana of the Helm charts load it. */
export class GrafanaDashboard extends Construct {
  /** The ConfigMap, for patches. */
  public readonly apiObject: ApiObject;

  /**
   * Set on dashboards that this library ships and tests.
   * @internal
   */
  public _builtIn = false;

  constructor(scope: Construct, id: string, props: GrafanaDashboardProps) {
    super(scope, id);
    props = checkProps(this, { type: GrafanaDashboard, struct: 'GrafanaDashboardProps' }, props);
    const name = nameOf(this, props.name);
    const { namespace, labels, folder, serverSideApply } = props;
    const badFolder = folder === undefined ? undefined : folderProblem(folder);
    if (badFolder) refuse(this, 'folder', badFolder);

    const content = this.content(name, props);
    this.apiObject = new KubeObject(this, 'Resource', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: {
        name: `dashboard-${name}`,
        namespace,
        labels: { [DASHBOARD_LABEL]: '1', ...labels },
        annotations: {
          ...(isEscapedForFlux(JSON.stringify(content)) ? {} : NO_SUBSTITUTION),
          ...(folder && !isTopLevel(folder) ? { [DASHBOARD_FOLDER_ANNOTATION]: folder } : {}),
          ...(serverSideApply ? { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true' } : {}),
        },
      },
      ...content,
    });
    enableChecks(this);
  }

  private content(name: string, props: GrafanaDashboardProps): object {
    const field = props.file === undefined ? 'json' : `file: ${props.file}`;
    const text = this.read(props);
    let json: string;
    try {
      json = parseDashboard(text).json;
    } catch (error) {
      refuse(this, field, (error as Error).message);
    }
    const bytes = Buffer.byteLength(json);
    const fits = props.serverSideApply ? bytes < CONFIG_MAP_BYTES : appliedSize(json) <= CLIENT_SIDE_APPLY_BYTES;
    if (fits) return { data: { [`${name}.json`]: json } };

    const packed = gzipSync(json, { level: 9 });
    // The header names the operating system, which must not change the output.
    packed[9] = 255;
    const base64 = packed.toString('base64');
    if (bytes > MAX_DASHBOARD_BYTES || packed.length >= CONFIG_MAP_BYTES) {
      refuse(this, field, `${bytes} bytes (${packed.length} compressed) are too many for a ConfigMap; split it`);
    }
    if (!props.serverSideApply && base64.length > CLIENT_SIDE_APPLY_BYTES) {
      const remedy = 'split it, or set serverSideApply and use `kubectl apply --server-side`';
      refuse(this, field, `even compressed, ${base64.length} bytes are too many for plain apply; ${remedy}`);
    }
    return { binaryData: { [`${name}.json.gz`]: base64 } };
  }

  private read({ json, file }: GrafanaDashboardProps): string {
    if ((json === undefined) === (file === undefined)) refuse(this, 'json', 'give exactly one of json and file');
    if (file === undefined) return json as string;
    try {
      return readFileSync(file, 'utf8');
    } catch (error) {
      return refuse(this, 'file', `${(error as Error).message}; give a path from ${process.cwd()}`);
    }
  }
}
