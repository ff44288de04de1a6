import { Exposure, Grafana, type GrafanaProps, MonitoringStack, Namespaces, SecretKey } from '../../../lib';
import { Manifests } from '../../support/manifests';
import { settingsOf } from '../../support/settings';

const grafana = (props: GrafanaProps = {}) => Manifests.of((chart) => new Grafana(chart, 'grafana', props));
const files = (props?: GrafanaProps) => grafana(props).one('ConfigMap', 'grafana-config').data;
const ini = (props?: GrafanaProps): string => files(props)['grafana.ini'];
const pod = (props?: GrafanaProps) => grafana(props).one('StatefulSet').spec.template;
const adminPassword = SecretKey.named('grafana-admin', 'pw');
const url = 'http://prometheus:9090';

test('without a password there is no admin, no login and no Secret, and visitors only view', () => {
  expect(ini()).toContain('[security]\ndisable_initial_admin_creation = true\n[');
  expect(ini()).toContain(
    '[auth]\ndisable_login_form = true\n[auth.anonymous]\nenabled = true\norg_role = Viewer\n[auth.basic]\nenabled = false\n',
  );
  expect(grafana().ofKind('Secret')).toEqual([]);
});

test("the admin's password is a file from the Secret, and visitors must sign in", () => {
  expect(ini({ adminPassword })).toContain('admin_password = $__file{/etc/grafana/admin/password}\n');
  expect(ini({ adminPassword })).toContain('[auth.anonymous]\nenabled = false');
  const { volumes, containers } = pod({ adminPassword }).spec;
  expect(volumes).toContainEqual({
    name: 'admin',
    secret: { secretName: 'grafana-admin', items: [{ key: 'pw', path: 'password' }] },
  });
  expect(containers[0].volumeMounts).toContainEqual({ name: 'admin', mountPath: '/etc/grafana/admin', readOnly: true });
});

test("the sidecar's objects have the user's labels too", () => {
  const manifests = grafana({ labels: { team: 'a' } });
  const objects = ['ConfigMap', 'Role', 'RoleBinding', 'StatefulSet'].flatMap((kind) => manifests.ofKind(kind));
  expect(objects.map(({ metadata }) => metadata.name)).toContain('grafana-settings');
  expect(objects.filter(({ metadata }) => metadata.labels.team !== 'a')).toEqual([]);
});

test('settings stay text, and a change restarts the pod', () => {
  const settings = { users: { default_theme: 'light', login_hint: 'a #b; c' } };
  expect(ini({ settings })).toContain(
    '[users]\nallow_sign_up = false\ndefault_theme = light\nlogin_hint = """a #b; c"""\n',
  );
  expect(pod({ settings }).metadata.annotations).not.toEqual(pod().metadata.annotations);
});

test('an exposure with a path moves the root, the probes and nothing else', () => {
  const props = { adminPassword, exposure: Exposure.ingress('https://example.com/grafana') };
  expect(ini(props)).toContain('[server]\nroot_url = https://example.com/grafana/\nserve_from_sub_path = true\n');
  expect(pod(props).spec.containers[0].readinessProbe.httpGet.path).toBe('/grafana/api/health');
  expect(grafana(props).ofKind('Ingress')).toHaveLength(1);
});

test("a data source's secrets come by variable, and its own dollars stay dollars", () => {
  const dataSources = [
    { name: 'Cost in $USD', url, username: SecretKey.named('s', 'u'), password: SecretKey.named('s', 'p') },
    { name: '監視', url },
  ];
  expect(JSON.parse(files({ dataSources })['data-sources.yaml']).datasources).toMatchObject([
    {
      name: 'Cost in $$USD',
      uid: 'cost-in-usd',
      isDefault: true,
      basicAuthUser: '$DATA_SOURCE_0_USERNAME',
      secureJsonData: { basicAuthPassword: '$DATA_SOURCE_0_PASSWORD' },
    },
    { name: '監視', uid: expect.stringMatching(/^\w{8}$/), isDefault: false },
  ]);
  expect(pod({ dataSources }).spec.containers[0].env).toContainEqual({
    name: 'DATA_SOURCE_0_PASSWORD',
    valueFrom: { secretKeyRef: { name: 's', key: 'p' } },
  });
});

test.each([
  [Namespaces.all(), {}, ['cluster: list,watch configmaps']],
  [
    Namespaces.named('shop'),
    { scope: ['monitoring', 'shop'] },
    ['monitoring: list,watch configmaps', 'shop: list,watch configmaps'],
  ],
  [Namespaces.named(), { scope: ['monitoring'] }, ['monitoring: list,watch configmaps']],
  [
    Namespaces.labelled({ a: 'b' }),
    { namespaceSelector: { matchLabels: { a: 'b' } } },
    ['cluster: list,watch configmaps', 'cluster: list,watch namespaces'],
  ],
])('permissions follow the choice of namespaces (%#)', (namespaces, settings, permissions) => {
  const manifests = grafana({ namespaces });
  expect(settingsOf(manifests.all, 'grafana').dashboards).toEqual(settings);
  expect(manifests.permissionsOf('grafana').filter((line) => !line.includes('=grafana-settings'))).toEqual(permissions);
});

test.each<[string, GrafanaProps]>([
  ['settings.security.admin_password: it cannot be set here', { settings: { security: { admin_password: 'admin' } } }],
  ['settings.a]\n[b.c: this is not a valid setting name', { settings: { 'a]\n[b': { c: '' } } }],
  ['settings.a.b: grafana.ini cannot hold', { settings: { a: { b: '"""' } } }],
  ['anonymousViewers: with false, nobody could log in', { anonymousViewers: false }],
  ['exposure.allowUnauthenticated', { exposure: Exposure.ingress('https://example.com') }],
  ['extraArgs: Grafana is not configured by flags', { extraArgs: ['--a'] }],
  [
    'dataSources[1].name: "A" is already used',
    {
      dataSources: [
        { name: 'A', url },
        { name: 'A', url },
      ],
    },
  ],
  [
    'dataSources[1].uid: "a" is already used',
    {
      dataSources: [
        { name: 'A', url },
        { name: 'a', url },
      ],
    },
  ],
  [
    'dataSources[0].url: "prometheus:9090" is not a valid URL',
    { dataSources: [{ name: 'A', url: 'prometheus:9090' }] },
  ],
  ['dataSources[0]: give both', { dataSources: [{ name: 'A', url, password: adminPassword }] }],
])('refuses with %j', (message, props) => {
  expect(() => grafana(props)).toThrow(`chart/grafana: ${message}`);
});

test("Grafana follows Alertmanager's TLS and password", () => {
  const manifests = Manifests.of(
    (chart) =>
      new MonitoringStack(chart, 'stack', { alertmanager: { webTlsSecretName: 'tls', basicAuthSecretName: 'login' } }),
  );
  const file = Object.values<string>(manifests.one('ConfigMap', 'grafana-stack-config').data).find((text) =>
    text.includes('datasources'),
  );
  expect(JSON.parse(file!).datasources[1]).toMatchObject({
    url: 'https://alertmanager-stack.monitoring.svc:9093',
    basicAuth: true,
    jsonData: { tlsSkipVerify: true },
  });
});
