import { Construct } from 'constructs';
import { nonEmpty } from '../../cdk8s/objects';
import { refuse, refuseProps } from '../../findings/report';
import { FLUX_SUBSTITUTE } from '../../formats/delivery-tools';
import { isDnsSubdomain } from '../../formats/names';
import { notHttpUrl, parseHttpUrl } from '../../formats/url';
import { versionAtLeast } from '../../formats/version';
import { qualifiedName } from '../../props/names';
import { DISCOVER } from '../../rbac/discovery';
import { allow, grant } from '../../rbac/grant';
import { isEmptySelector } from '../../schema/selectors';
import { DASHBOARDS_DIR, folderProblem, isTopLevel } from '../../sidecar-contract/dashboard';
import { SIDECAR_PORT } from '../../sidecar-contract/pod-layout';
import type { DashboardDownload, DashboardSettings } from '../../sidecar-contract/settings';
import { Namespaces } from '../../values/namespaces';
import {
  type Container,
  governingService,
  type Identity,
  networkPolicy,
  statefulSet,
  Storage,
  type Volume,
} from '../../workloads/pod';
import { containerPorts } from '../../workloads/pod/wire';
import { Sidecar } from '../../workloads/sidecar/sidecar';
import { Workload, type WorkloadDefinition } from '../../workloads/workload';
import { Monitoring } from '../monitoring';
import { configVolume, httpProbes, partProgram } from '../part';
import { dataSourceFile } from './data-sources';
import type { GrafanaDashboardDownload, GrafanaProps } from './options';
import { ADMIN_DIR, allowsAnonymous, GRAFANA_PORT, grafanaIni } from './settings';

const PROGRAM = { ...partProgram('grafana', 'docker.io/grafana/grafana', '13.1.3'), tagPrefix: '' };
const WEB = { name: 'web', port: GRAFANA_PORT };
const DASHBOARDS_MOUNT = { name: 'dashboards', mountPath: DASHBOARDS_DIR };
const CONFIG_PATHS = {
  'grafana.ini': '/etc/grafana/grafana.ini',
  'data-sources.yaml': '/etc/grafana/provisioning/datasources/data-sources.yaml',
  'dashboards.yaml': '/etc/grafana/provisioning/dashboards/dashboards.yaml',
};
const PROVIDER = {
  name: 'cdk8s-prometheus',
  type: 'file',
  // At 10 or less, Grafana 12.3 and later only watch the files, and can miss the first file of a new folder.
  updateIntervalSeconds: 11,
  options: { path: DASHBOARDS_DIR, foldersFromFilesStructure: true },
};

/** Grafana, with the dashboards of labelled ConfigMaps. It never has a default password. */
export class Grafana extends Workload {
  /** Its URL inside the cluster. */
  public readonly url: string;

  constructor(scope: Construct, id: string, props: GrafanaProps = {}) {
    super(scope, id, props);
    props = this._props;
    refuseProps(this, props, ['extraArgs'], 'Grafana is not configured by flags; use settings');
    if (
      !props.adminPassword &&
      !allowsAnonymous(props) &&
      !Object.keys(props.settings ?? {}).some((s) => s.startsWith('auth.'))
    ) {
      const message = 'with false, nobody could log in; give adminPassword, or an auth section in settings';
      refuse(this, 'anonymousViewers', message);
    }
    const identity = this._identity;
    const { name, namespace } = identity;
    const prefix = props.exposure?.routePrefix.replace(/\/$/, '') ?? '';
    this.url = `http://${name}.${namespace}.svc:${WEB.port}${prefix}`;

    if (props.plugins?.length && !versionAtLeast(identity.version, '12.1.0'))
      refuse(this, 'plugins', `Grafana ${identity.version} would not install them; use 12.1.0 or later`);
    const downloads = nonEmpty(props.dashboardDownloads)?.map((given, index) => downloadOf(this, given, index));
    const dashboards = { ...grantDashboardAccess(identity, props.namespaces ?? Namespaces.all()), downloads };
    const sidecar = Sidecar.of(identity, {
      program: 'grafana-sidecar',
      options: props.sidecar,
      settings: () => ({ dashboards }),
    });
    const dataSources = dataSourceFile(this, props.dataSources ?? []);
    const config = configVolume(identity, {
      'grafana.ini': grafanaIni(this, props),
      'data-sources.yaml': dataSources.content,
      'dashboards.yaml': JSON.stringify({ apiVersion: 1, providers: [PROVIDER] }),
    });
    // These are our escapes for Grafana, and Flux would undo them.
    if (dataSources.content.includes('$$')) config.configMap.metadata.addAnnotation(FLUX_SUBSTITUTE, 'disabled');
    this._emitService([WEB]);
    governingService(identity, [WEB]);
    networkPolicy(identity, [WEB, { port: SIDECAR_PORT }]);

    const layout = { volumeName: `${name}-db`, mountPath: '/var/lib/grafana', subPath: 'grafana-db' };
    const { existingClaimName: claimName } = props;
    if (claimName !== undefined) refuseProps(this, props, ['storage'], 'existingClaimName replaces it; give only one');
    if (claimName !== undefined && !isDnsSubdomain(claimName))
      refuse(
        this,
        'existingClaimName',
        `"${claimName}" is not the name of a PersistentVolumeClaim; see \`kubectl get pvc\``,
      );
    const data = (claimName ? Storage._onClaim(claimName) : (props.storage ?? Storage.emptyDir()))._dataVolume(layout);
    const admin = adminVolumes(props);
    const main: Container = {
      name: 'grafana',
      env: nonEmpty(dataSources.env),
      ports: containerPorts(WEB),
      resources: { requests: { cpu: '50m', memory: '256Mi' } },
      volumeMounts: [
        data.mount,
        { ...DASHBOARDS_MOUNT, readOnly: true },
        { name: 'tmp', mountPath: '/tmp' },
        ...Object.entries(CONFIG_PATHS).map(([subPath, mountPath]) => ({
          name: config.volume.name,
          mountPath,
          subPath,
        })),
        ...admin.map((volume) => ({ name: volume.name, mountPath: ADMIN_DIR, readOnly: true })),
      ],
      ...httpProbes({ port: WEB.name, path: `${prefix}/api/health` }),
    };
    const extras = { volumeMounts: [DASHBOARDS_MOUNT] };
    const scratch = [DASHBOARDS_MOUNT.name, 'tmp'].map((volume) => ({ name: volume, emptyDir: {} }));
    const pods = {
      main,
      initContainers: [sidecar.initContainer(extras)],
      sidecars: [sidecar.container(extras)],
      volumes: [config.volume, ...scratch, ...admin, ...sidecar.volumes()],
      annotations: config.annotations,
    };
    this._setApiObject(statefulSet(identity, pods, { data }));

    this._expose(props.exposure, WEB, { authenticated: !allowsAnonymous(props) });
    if (props.scrapedBy?.length) {
      const endpoints = [{ port: WEB.name, path: `${prefix}/metrics` }, { port: 'sidecar' }];
      new Monitoring(this, identity, { scrapedBy: props.scrapedBy }).scrapeOwnPods(this, endpoints);
    }
  }

  /** @internal */
  protected _definition(): WorkloadDefinition {
    return { type: Grafana, struct: 'GrafanaProps', program: () => PROGRAM };
  }
}

function downloadOf(grafana: Construct, given: GrafanaDashboardDownload, index: number): DashboardDownload {
  const { id, revision, url, folder = '' } = given;
  const field = `dashboardDownloads[${index}]`;
  const isNumber = (value?: number): boolean => Number.isInteger(value) && Number(value) > 0;
  if (url === undefined ? !isNumber(id) || !isNumber(revision) : (id ?? revision) !== undefined)
    refuse(grafana, field, 'give id and revision as whole numbers, or url alone');
  const address = url ?? `https://grafana.com/api/dashboards/${id}/revisions/${revision}/download`;
  const parsed = parseHttpUrl(address);
  if (!parsed) refuse(grafana, `${field}.url`, notHttpUrl(address));
  if (parsed.username || parsed.password)
    refuse(grafana, `${field}.url`, 'it contains credentials; use GrafanaDashboard');
  const fault = !isTopLevel(folder) && folder && folderProblem(folder);
  if (fault) refuse(grafana, `${field}.folder`, fault);
  return { url: address, folder };
}

function adminVolumes({ adminPassword }: GrafanaProps): Volume[] {
  if (!adminPassword) return [];
  const { name: secretName, key } = adminPassword;
  return [{ name: 'admin', secret: { secretName, items: [{ key, path: 'password' }] } }];
}

/** Lets the sidecar read what the choice of namespaces needs, and returns that choice as its settings. */
function grantDashboardAccess(identity: Identity, namespaces: Namespaces): DashboardSettings {
  const to = identity.account;
  const { names, ...byLabel } = namespaces._attributes;
  const scope = names && [...new Set([...names, to.namespace])].sort();
  const selector = (scope ? Namespaces._fromAttributes(byLabel) : namespaces)._selector();
  const namespaceSelector = isEmptySelector(selector) ? undefined : selector;

  const common = { name: qualifiedName(to.namespace, to.name), to, metadata: identity.metadata() };
  const configMaps = allow(DISCOVER, '', 'configmaps');
  const rules = [...(scope ? [] : [configMaps]), ...(namespaceSelector ? [allow(DISCOVER, '', 'namespaces')] : [])];
  grant(identity.scope, 'dashboards', { ...common, rules });
  for (const namespace of scope ?? []) {
    grant(identity.scope, `dashboards-in-${namespace}`, { ...common, namespace, rules: [configMaps] });
  }
  return { scope, namespaceSelector };
}
