import { type JsonObject, mapAt, scalarText } from '../../formats/json';
import { versionAtLeast, versionInTag } from '../../formats/version';
import { DASHBOARD_FOLDER_ANNOTATION, DASHBOARD_LABEL } from '../../sidecar-contract/dashboard';
import { call, type Code, unlessEmpty } from './code';
import { ifTrue, listOf, map, propsOf, secretKey, struct, text, textMap, texts } from './conversions';
import { holdsCredential } from './credentials';
import { dashboardsOf, dataSourcesOf } from './grafana-content';
import { eachOf, giveUp, type Key } from './key';
import type { Migration } from './migration';
import { networkOf, TURNED_OFF } from './network';
import { imageProps, jobOf, labelsOf, podProps, secretNames } from './pods';

/** The owner of the files that the chart's Grafana wrote. */
const CHART_USER = { runAsUser: 472, runAsGroup: 472, fsGroup: 472 };
const OUR_SETTINGS =
  /^(paths\.|server\.(http_port|protocol|cert_)|security\.disable_initial|unified_storage\.index_path|plugins\.preinstall_sync)/;
/** Grafana reads these from a variable or a file. */
const FROM_ELSEWHERE = /^\$+__(env|file)\{[^{}]+\}$/;

type Sections = Record<string, Record<string, string>>;

/** One Grafana, with the Secrets that its settings mount. */
class GrafanaValues {
  public readonly mounted = new Set<string>();
  public readonly namespace: string;

  constructor(
    public readonly migration: Migration,
    public readonly part: Key,
  ) {
    this.namespace = migration.namespaceOf(part);
  }

  /** What stands for a key of a Secret in grafana.ini. */
  public file({ name, key }: { name: string; key: string }): string {
    this.mounted.add(name);
    return `$__file{/etc/grafana/secrets/${name}/${key}}`;
  }
}

export function grafanaProps(migration: Migration): JsonObject {
  const part = migration.values.at('grafana');
  const grafana = new GrafanaValues(migration, part);
  const { namespace } = grafana;
  const fullName = migration.fullNameOf(part, 'grafana');
  const ini = part.at('grafana.ini');
  const anonymousViewers = ini.at('auth.anonymous', 'enabled').take((value) => ifTrue(String(value) === 'true'));
  const sections = settingsOf(grafana, ini);
  const adminPassword = adminOf(grafana, sections, fullName);
  const { root_url: externalUrl, serve_from_sub_path: hasPrefix, ...server } = sections.server ?? {};
  const exposure = networkOf(migration, {
    ...{ part, id: 'grafana', workload: 'stack.grafana!', namespace, externalUrl, asksForPassword: !anonymousViewers },
    ...{ serviceName: fullName, ourServiceName: 'grafana-stack', port: 80, targetPort: 3000 },
    routePrefix: hasPrefix === 'true' ? externalUrl?.replace(/^\w+:\/\/[^/]*/, '') : undefined,
  });
  const settings = Object.entries({ ...sections, ...(exposure && { server }) }).filter(([, values]) =>
    unlessEmpty(values),
  );
  const image = imageProps(part.at('image'), { official: 'docker.io/grafana/grafana' });
  const version = image.version ?? versionInTag(image.image ?? '');
  const plugins = part
    .at('plugins')
    .take((value) =>
      version && !versionAtLeast(version, '12.1.0')
        ? giveUp('the prop plugins needs Grafana 12.1; raise the version')
        : texts(value).map(pluginOf),
    );
  const existingClaimName = claimOf(migration, part, fullName, namespace);
  const pods = podProps(part);
  const monitor = part.at('serviceMonitor');
  for (const field of ['enabled', 'selfMonitor']) monitor.at(field).same(true);
  const dataSources = dataSourcesOf(migration, part, namespace);
  const containers = containersOf(grafana);
  return {
    namespace: migration.unlessOwn(namespace),
    adminPassword,
    anonymousViewers,
    existingClaimName,
    exposure,
    settings: unlessEmpty(Object.fromEntries(settings)),
    plugins,
    dataSources,
    namespaces: dashboardNamespaces(part.at('sidecar', 'dashboards'), namespace),
    dashboardDownloads: dashboardsOf(migration, part, namespace),
    ...image,
    labels: labelsOf(part.at('extraLabels')),
    annotations: part.at('annotations').take(textMap),
    ...pods,
    imagePullSecrets: part.at('image', 'pullSecrets').take(secretNames),
    securityContext: existingClaimName
      ? { ...CHART_USER, ...mapAt(pods.securityContext), ...idsOf(part.at('securityContext')) }
      : pods.securityContext,
    secrets: unlessEmpty([...grafana.mounted]),
    containers,
    initContainers: part.at('extraInitContainers').take(listOf(struct)),
    ...volumesOf(part),
    job: unlessEmpty(jobOf(migration, monitor, { findsPods: true })),
  };
}

const idsOf = ({ value }: Key): JsonObject =>
  Object.fromEntries(
    Object.entries(mapAt(value)).filter(([field, id]) => field in CHART_USER && typeof id === 'number'),
  );

/** The chart took `id version` and `url;id` before it took Grafana's own form. */
function pluginOf(plugin: string): string {
  const [url, id] = plugin.split(';');
  return id ? `${id}@@${url}` : plugin.trim().replace(/\s+/, '@');
}

function settingsOf(grafana: GrafanaValues, ini: Key): Sections {
  const sections = ini.fields.map((section) => {
    const values = eachOf(section.fields, (key) => {
      const name = `${section.name}.${key.name}`;
      if (name === 'auth.anonymous.enabled' || name === 'security.admin_password') return undefined;
      if (OUR_SETTINGS.test(name)) giveUp('our pod depends on this setting, so it cannot be changed');
      if (!/^[\w.:-]+$/.test(name) || scalarText(key.value).includes('"""')) giveUp('grafana.ini cannot hold it');
      const value = Array.isArray(key.value) ? JSON.stringify(key.value) : key.value;
      if (typeof value === 'string' && FROM_ELSEWHERE.test(value)) return key.take(() => ({ [key.name]: value }));
      if (!holdsCredential(value, key.name)) return key.take(() => ({ [key.name]: text(value) }));
      key.translated();
      return {
        [key.name]: grafana.file(
          grafana.migration.need(grafana.namespace, `grafana-${name}`, `the value of ${key.path}`),
        ),
      };
    });
    return [section.name, Object.fromEntries(values.flatMap((one) => Object.entries(one)))];
  });
  return Object.fromEntries(sections);
}

/** The chart always has an admin. Without one, our Grafana would let everybody view. */
function adminOf(grafana: GrafanaValues, sections: Sections, fullName: string): Code {
  const { migration, part, namespace } = grafana;
  const existing = part.at('admin', 'existingSecret').take(text);
  const keyOf = (field: string, usual: string): string => part.at('admin', field).take(text) ?? usual;
  const [userKey, passwordKey] = [keyOf('userKey', 'admin-user'), keyOf('passwordKey', 'admin-password')];
  const named = part.at('adminUser').take(text);
  const user = existing ? grafana.file({ name: existing, key: userKey }) : named;
  if (user && user !== 'admin') sections.security = { ...sections.security, admin_user: user };
  const given = [part.at('adminPassword'), part.at('grafana.ini', 'security', 'admin_password')].filter(
    ({ isSet }) => isSet,
  );
  for (const key of given) key.notNeeded('another password takes its place');
  if (existing) return secretKey(existing, passwordKey);
  if (given[0]) return migration.secretFor(given[0], 'grafana-admin-password', namespace);
  const { name, key } = migration.need(
    namespace,
    'grafana-admin-password',
    `the key admin-password of the Secret ${fullName}`,
  );
  return secretKey(name, key);
}

function claimOf(migration: Migration, part: Key, fullName: string, namespace: string): string | undefined {
  const persistence = part.at('persistence');
  if (!persistence.at('enabled').isOn()) return void persistence.notNeeded(TURNED_OFF);
  // The claim stays as it is, with its size and its class.
  persistence.translated();
  persistence
    .at('subPath')
    .notTranslated("Grafana's data must be at the root of the PersistentVolumeClaim; move it there");
  const existing = persistence.at('existingClaim').take(text);
  const isStatefulSet =
    part.at('useStatefulSet').isOn() || /^(sts|statefulset)$/i.test(scalarText(persistence.at('type').value));
  if (existing ?? isStatefulSet) return existing ?? `storage-${fullName}-0`;
  if (persistence.at('annotations', 'helm.sh/resource-policy').value !== 'keep')
    migration.steps.push(
      `Helm would delete Grafana's PersistentVolumeClaim ${namespace}/${fullName}. Add helm.sh/resource-policy: keep to grafana.persistence.annotations, and upgrade the release.`,
    );
  return fullName;
}

function dashboardNamespaces(sidecar: Key, own: string): Code | undefined {
  sidecar.at('label').same(DASHBOARD_LABEL);
  sidecar.at('labelValue').same('1', 1, 'true');
  sidecar.at('folderAnnotation').same(DASHBOARD_FOLDER_ANNOTATION);
  sidecar.at('provider', 'foldersFromFilesStructure').same(true);
  const search = sidecar.at('searchNamespace');
  const names = search.take((value) => (Array.isArray(value) ? texts(value) : text(value).split(/\s*,\s*/)));
  if (!sidecar.at('enabled').isOn(true) || search.value === null) return call('Namespaces.named', own);
  return names && !names.includes('ALL') ? call('Namespaces.named', ...names) : undefined;
}

function containersOf({ migration, part, namespace }: GrafanaValues): unknown[] | undefined {
  const inSecret = (variable: Key): JsonObject => {
    variable.translated();
    const { name, key } = migration.need(namespace, `grafana-${variable.name}`, `the value of ${variable.path}`);
    return { name: variable.name, valueFrom: { secretKeyRef: { name, key } } };
  };
  const env = [
    ...eachOf(part.at('env').fields, (key) =>
      holdsCredential(key.value, key.name)
        ? inSecret(key)
        : key.take((value) => ({ name: key.name, value: text(value) })),
    ),
    ...eachOf(part.at('envRenderSecret').fields, inSecret),
    ...eachOf(part.at('envValueFrom').fields, (key) =>
      key.take((value) => ({ name: key.name, valueFrom: struct(value) })),
    ),
  ];
  const from = (field: string, reference: string): JsonObject[] =>
    part.at(field).take(listOf((item) => ({ [reference]: propsOfMap(item) }))) ?? [];
  const envFrom = [
    ...(part.at('envFromSecret').take((name) => [{ secretRef: { name: text(name) } }]) ?? []),
    ...from('envFromSecrets', 'secretRef'),
    ...from('envFromConfigMaps', 'configMapRef'),
  ];
  const fields = unlessEmpty({ env: unlessEmpty(env), envFrom: unlessEmpty(envFrom) });
  return fields && [{ name: 'grafana', ...fields }];
}

function propsOfMap(item: unknown): JsonObject {
  const { name, optional } = map(item);
  return { name: text(name), optional: ifTrue(optional) };
}

function volumesOf(part: Key): JsonObject {
  const mounts = (field: string, source: (mount: Key) => JsonObject): { volume: JsonObject; mount: JsonObject }[] =>
    eachOf(part.at(field).entries, (key) => {
      const mount = propsOf(key, { name: text, mountPath: text, subPath: text, readOnly: ifTrue });
      return { mount, volume: { name: mount.name, ...source(key) } };
    });
  const modes = (key: Key): JsonObject =>
    propsOf(key, { defaultMode: Number, optional: ifTrue, items: listOf(struct) });
  const all = [
    ...mounts('extraSecretMounts', (key) => ({
      secret: {
        secretName: key.at('secretName').take(text) ?? giveUp('only a mount of a Secret is translated'),
        ...modes(key),
      },
    })),
    ...mounts('extraConfigmapMounts', (key) => ({
      configMap: { name: key.at('configMap').take(text), ...modes(key) },
    })),
    ...mounts('extraEmptyDirMounts', () => ({ emptyDir: {} })),
  ];
  return {
    volumes: unlessEmpty(all.map(({ volume }) => volume)),
    volumeMounts: unlessEmpty(all.map(({ mount }) => mount)),
  };
}
