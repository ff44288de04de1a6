import { parse } from 'yaml';
import { reachedReceivers, readRoute } from '../../../lib/compiler/alerting/route-tree';
import { CHART_ALERTS } from '../../../lib/helm-chart/alerts';
import { command } from '../../support/command';
import { settingsOf } from '../../support/settings';
import { migrate, moved, programs, PROMETHEUS, spec, typeErrors } from './support';

const alertsOf = (config: any): any[] =>
  config.embedded
    .flatMap(({ spec }: any) => spec.groups ?? [])
    .flatMap(({ rules }: any) => rules)
    .filter(({ alert }: any) => alert);

test("the chart's defaults are written out, and the Namespace is left alone", async () => {
  const { manifests, config, find } = await moved({});
  expect(manifests.filter(({ kind }) => kind === 'Namespace')).toEqual([]);
  expect(new Set(manifests.flatMap(({ metadata }) => metadata.namespace ?? []))).toEqual(
    new Set(['obs', 'kube-system']),
  );
  expect(config().scraper.spec).toMatchObject({ retention: '10d', ruleSelector: { matchLabels: { release: 'mon' } } });
  for (const name of ['prometheus-operated', 'mon-kube-prometheus-stack-alertmanager', 'mon-grafana', 'etcd'])
    expect(find('Service', name)).toBeDefined();
  expect(find('ConfigMap', 'grafana-stack-config').data['grafana.ini']).toContain('[auth.anonymous]\nenabled = false');
});

test('no key is dropped in silence', async () => {
  const { keys, program, err } = await moved({
    ...spec({
      retention: 'long',
      retenton: '1d',
      replicas: 2,
      remoteWrite: [{ url: 'http://a' }, { url: 'http://b', typo: 1 }],
    }),
    prometheusOperator: { resources: { limits: { cpu: 1, memory: '1Gi' } } },
  });
  expect(keys.map(({ path, outcome }: any) => `${path.replace('prometheus.prometheusSpec.', '')} ${outcome}`)).toEqual([
    'retention not-translated',
    'retenton not-translated',
    'replicas translated',
    'remoteWrite[0].url translated',
    'remoteWrite[1].url not-translated',
    'remoteWrite[1].typo not-translated',
    'prometheusOperator.resources.limits.cpu not-needed',
    'prometheusOperator.resources.limits.memory not-needed',
  ]);
  for (const text of [program, err])
    for (const line of [
      'retention: it is not a duration',
      'retenton: it has no prop',
      'remoteWrite[1]: ',
      '- prometheusOperator: no operator runs',
    ])
      expect(text).toContain(line);
});

test('values of the wrong type are listed, and never crash it', async () => {
  const paths = `prometheus prometheus.prometheusSpec prometheus.ingress prometheus.route prometheus.route.main prometheus.service
    prometheus.additionalServiceMonitors alertmanager alertmanager.config alertmanager.config.route alertmanager.config.receivers
    alertmanager.templateFiles grafana grafana.dashboards grafana.env grafana.additionalDataSources grafana.plugins grafana.extraSecretMounts
    kubeEtcd.endpoints kube-state-metrics.collectors kube-state-metrics.extraArgs customRules defaultRules.rules extraManifests
    additionalPrometheusRulesMap commonLabels ${'storageSpec thanos remoteWrite containers image ruleSelector additionalScrapeConfigs'.replace(/\w+/g, 'prometheus.prometheusSpec.$&')}`;
  for (const path of paths.split(/\s+/))
    for (const wrong of ['x', 7, true, ['x'], [null, [1]], { a: 'x' }, { a: ['x'] }, [{ a: { b: 1 } }]]) {
      const values = path.split('.').reduceRight<any>((inner, key) => ({ [key]: inner }), wrong);
      const { code, keys } = await migrate(values);
      expect({ values, code, isListed: keys.length > 0 }).toEqual({ values, code: 0, isListed: true });
    }
});

test('no password is printed, and each that has a place becomes a key of a Secret', async () => {
  let count = 0;
  const password = () => `hunter${++count}`;
  const { out, err, secrets, missed, manifests } = await moved({
    grafana: {
      adminPassword: password(),
      env: { GF_DATABASE_PASSWORD: password(), GF_DATABASE_URL: `postgres://a:${password()}@db/a` },
      envRenderSecret: { ANYTHING: password() },
      'grafana.ini': { smtp: { password: password() }, 'auth.github': { client_secret: password(), client_id: 'id' } },
      additionalDataSources: [
        { name: 'a', type: 'loki', url: 'http://a', secureJsonData: { httpHeaderValue1: password() } },
        { name: 'b', type: 'loki', url: `http://b:${password()}@b` },
      ],
      alerting: { 'a.yaml': { token: password() } },
    },
    alertmanager: {
      extraSecret: { data: { auth: password() } },
      config: {
        global: {
          smtp_auth_password: password(),
          smtp_auth_username: 'a',
          slack_api_url: `https://chat.example.com/${password()}`,
        },
        receivers: [
          { name: 'null' },
          {
            name: 'a',
            webhook_configs: [{ url: `https://ping.example.com/${password()}` }],
            telegram_configs: [{ bot_token: password(), chat_id: 1 }],
          },
          {
            name: 'b',
            slack_configs: [{ channel: 'a' }],
            email_configs: [{ to: 'a@example.com', from: 'b@example.com', smarthost: 'mail:25' }],
          },
        ],
      },
    },
    ...spec({
      remoteWrite: [
        { url: 'http://a', bearerToken: password() },
        { url: 'http://b', headers: { 'X-Api-Key': password() } },
        { url: `http://c?token=${password()}` },
      ],
      additionalScrapeConfigs: [{ job_name: 'a', basic_auth: { username: 'a', password: password() } }],
      containers: [
        { name: 'proxy', image: 'a', args: [`--client-secret=${password()}`] },
        { name: 'b', image: 'b', env: [{ name: 'TOKEN', value: password() }] },
      ],
      thanos: { objectStorageConfig: { secret: { config: { secret_key: password() } } } },
    }),
    extraManifests: [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { a: password() } }],
  });
  expect(out + err).not.toContain('hunter');
  expect(secrets).toHaveLength(14);
  for (const { key } of secrets) expect(JSON.stringify([manifests, settingsOf(manifests, PROMETHEUS)])).toContain(key);
  expect(missed.join()).toMatch(
    /additionalDataSources\[1\].*alerting.*extraSecret.*remoteWrite\[1\].*remoteWrite\[2\].*containers\[0\].*containers\[1\].*extraManifests/,
  );
});

test("users' text stays text", async () => {
  const hostile = [
    "'); throw 1; ('",
    '`${process.exit()}`',
    'a\n`${1}` \\ $',
    '*/ \u2028 throw 1 \r\u0000',
    '\\',
    'é 😀\n\n',
  ];
  const annotations = Object.fromEntries(hostile.map((text, index) => [`a${index}`, text]));
  const { find } = await moved({
    ...Object.fromEntries(hostile.map((text) => [text, 1])),
    ...spec({ podMetadata: { annotations } }),
    extraManifests: [JSON.parse('{"apiVersion":"a/v1","kind":"Thing","metadata":{"name":"a"},"spec":{"a\'b":1}}')],
  });
  expect(find('StatefulSet', PROMETHEUS).spec.template.metadata.annotations).toMatchObject(annotations);
  expect(find('Thing', 'a').spec).toEqual({ "a'b": 1 });
});

test('each kind keeps its selector', async () => {
  const team = { matchExpressions: [{ key: 'team', operator: 'Exists' }] };
  const { config, missed } = await moved(
    spec({
      serviceMonitorSelectorNilUsesHelmValues: false,
      podMonitorSelector: team,
      ruleNamespaceSelector: { matchLabels: { of: '{{ .Release.Name }}' } },
      scrapeConfigSelector: null,
      scrapeConfigSelectorNilUsesHelmValues: false,
    }),
  );
  const { serviceMonitorSelector, podMonitorSelector, probeSelector, ruleNamespaceSelector, scrapeConfigSelector } =
    config().scraper.spec;
  expect([
    serviceMonitorSelector,
    podMonitorSelector,
    probeSelector,
    ruleNamespaceSelector,
    scrapeConfigSelector,
    missed,
  ]).toEqual([{}, team, { matchLabels: { release: 'mon' } }, { matchLabels: { of: 'mon' } }, undefined, []]);
});

test("the operator's fields reach the settings and the pod", async () => {
  const fields = {
    exemplars: { maxSize: 5 },
    enforcedSampleLimit: 9,
    remoteWrite: [
      {
        url: 'http://a',
        basicAuth: { username: { name: 's', key: 'u' }, password: { name: 's', key: 'p' } },
        tlsConfig: { insecureSkipVerify: true },
        queueConfig: { maxShards: 3 },
        writeRelabelConfigs: [
          { action: 'drop', sourceLabels: ['a', 'b'], regex: 'x;y' },
          { action: 'labeldrop', regex: 'c' },
        ],
      },
    ],
  };
  const proxy = {
    name: 'proxy',
    image: 'proxy:1',
    ports: [{ containerPort: 1, hostIP: '::1' }],
    resources: { limits: { cpu: '1' } },
    readinessProbe: { httpGet: { port: 1 } },
  };
  const volumes = [{ name: 'a', emptyDir: { sizeLimit: '1Gi' } }];
  const { config, find, missed } = await moved(
    spec({
      ...fields,
      containers: [proxy],
      volumes,
      logLevel: 'warn',
      podAntiAffinity: 'hard',
      image: { tag: 'v3.14.0-distroless' },
    }),
  );
  expect(missed).toEqual([]);
  expect(config().scraper.spec).toMatchObject(fields);
  const pod = find('StatefulSet', PROMETHEUS).spec.template.spec;
  expect(pod.containers.at(-1)).toEqual(proxy);
  expect(pod.volumes).toContainEqual(volumes[0]);
  expect(pod.containers[0]).toMatchObject({
    image: 'quay.io/prometheus/prometheus:v3.14.0',
    args: expect.arrayContaining(['--log.level=warn']),
  });
  expect(Object.keys(pod.affinity.podAntiAffinity)).toEqual(['requiredDuringSchedulingIgnoredDuringExecution']);
});

describe('Alertmanager', () => {
  const config = {
    global: { smtp_smarthost: 'mail:25', smtp_from: 'a@example.com' },
    route: {
      receiver: 'mail',
      routes: [
        { receiver: 'hook', match_re: { team: 'a|b' }, continue: true, mute_time_intervals: ['night'] },
        { receiver: 'mail', matchers: ['severity != info, team="a"'] },
      ],
    },
    time_intervals: [{ name: 'night', time_intervals: [{ times: [{ start_time: '00:00', end_time: '06:00' }] }] }],
    receivers: [
      { name: 'mail', email_configs: [{ to: 'b@example.com' }] },
      { name: 'hook', webhook_configs: [{ url: 'http://hook.ops.svc/a' }] },
    ],
  };

  test('routes as before, and tells of resolved alerts as before', async () => {
    const { find, missed } = await moved({ alertmanager: { config } });
    const ours = parse(find('Secret', 'alertmanager').stringData['alertmanager.yaml']);
    for (const team of ['a', 'b', 'c'])
      for (const severity of ['info', 'page'])
        expect(reachedReceivers(readRoute(ours.route), { team, severity })).toEqual(
          reachedReceivers(readRoute(config.route), { team, severity }),
        );
    expect(ours).toMatchObject({ ...config, route: { group_by: ['namespace'], repeat_interval: '12h' } });
    expect([
      ours.receivers[0].email_configs[0].send_resolved,
      ours.receivers[1].webhook_configs[0].send_resolved,
      missed,
    ]).toEqual([false, true, []]);
  });

  test('what props cannot say stays in a Secret', async () => {
    const { find, steps, secrets } = await moved({
      grafana: { enabled: false },
      alertmanager: { config: { ...config, global: { smtp_auth_password: 'a' }, tracing: { endpoint: 'a' } } },
    });
    expect([steps, secrets]).toEqual([[expect.stringMatching(/^Copy the Secret .*tracing has no prop/)], []]);
    expect(JSON.stringify(find('StatefulSet', 'alertmanager'))).toContain(
      '"secretName":"mon-kube-prometheus-stack-alertmanager-config"',
    );
  });
});

test('an Ingress with one host is an Exposure, and any other stays as it is', async () => {
  const ingress = (...hosts: string[]) => ({
    enabled: true,
    hosts,
    annotations: { 'example.com/auth-secret': 'basic' },
  });
  const { find, program, missed } = await moved({
    prometheus: { ingress: ingress('p.example.com'), service: { type: 'NodePort' } },
    alertmanager: { ingress: ingress('a.example.com', 'b.example.com') },
    grafana: { route: { main: { enabled: true, hostnames: ['g.example.com'], parentRefs: [{ name: 'gate' }] } } },
  });
  expect([program.match(/Exposure\.\w+/g), missed]).toEqual([['Exposure.ingress', 'Exposure.httpRoute'], []]);
  expect(find('Ingress', 'prometheus-mon').metadata.annotations).toEqual(ingress().annotations);
  const { rules } = find('Ingress', 'stack-alertmanager').spec;
  expect(rules.map(({ host }: any) => host)).toEqual(['a.example.com', 'b.example.com']);
  expect(find('Service', rules[0].http.paths[0].backend.service.name).spec.ports[0].port).toBe(9093);
  expect(program).toContain('nodePort: 30090');
});

describe('rules', () => {
  test('switches, labels and tuning reach our alerts', async () => {
    const { config, missed } = await moved({
      defaultRules: {
        rules: { etcd: false },
        disabled: { KubeJobFailed: true, KubeQuotaExceeded: true },
        additionalRuleLabels: { team: 'a' },
      },
      customRules: { KubePodCrashLooping: { for: '3m', severity: 'page' } },
    });
    const alerts = alertsOf(config());
    expect(alerts.filter(({ alert }) => /^(JobFailed|EtcdWithoutLeader)$/.test(alert))).toEqual([]);
    expect(alerts.find(({ alert }) => alert === 'ContainerKeepsRestarting')).toMatchObject({
      for: '3m',
      labels: { severity: 'page', team: 'a' },
    });
    expect(missed).toEqual(['defaultRules.disabled.KubeQuotaExceeded']);
  });

  const parts =
    'alertmanager kubelet nodeExporter kubeStateMetrics kubeApiServer kubeScheduler kubeControllerManager kubeProxy kubeEtcd kubernetesServiceMonitors';
  test.each(parts.split(' '))('every alert can be tuned without %s', async (part) => {
    const customRules = Object.fromEntries(Object.keys(CHART_ALERTS).map((name) => [name, { severity: 'page' }]));
    const { config } = await moved({ customRules, grafana: { enabled: false }, [part]: { enabled: false } });
    expect(alertsOf(config()).find(({ alert }) => alert === 'TargetDown').labels.severity).toBe('page');
  });

  test('a broken rule object is listed, and costs no other', async () => {
    const groups = (expr: string) => ({
      groups: [{ name: 'a', rules: [{ alert: 'A', expr, annotations: { a: '{{ $labels.secret }}' } }] }],
    });
    const { find, missed } = await moved({
      additionalPrometheusRulesMap: { good: groups('up == 0'), bad: groups('up ==') },
    });
    expect(find('PrometheusRule', 'good')).toMatchObject({
      metadata: { labels: { release: 'mon' } },
      spec: groups('up == 0'),
    });
    expect(missed.join()).toMatch(/^(additionalPrometheusRulesMap\.bad[^,]*,?)+$/);
  });
});

test("Grafana's and the cluster's values have their props", async () => {
  const file = (key: string) => `/etc/prometheus/secrets/etcd/${key}`;
  const { missed, program, steps } = await moved({
    grafana: {
      admin: { existingSecret: 'admin' },
      persistence: { enabled: true },
      plugins: ['clock-panel 1.0.0'],
      dashboardProviders: {
        'a.yaml': { providers: [{ folder: 'Nodes', options: { path: '/var/lib/grafana/dashboards/nodes' } }] },
      },
      dashboards: { nodes: { full: { gnetId: 1860, revision: 37 }, own: { json: '{"title":"Own"}' } } },
      extraSecretMounts: [{ name: 'a', secretName: 'a', mountPath: '/a' }],
    },
    kubeEtcd: {
      endpoints: ['10.0.0.5'],
      service: { port: 2379 },
      serviceMonitor: { scheme: 'https', caFile: file('ca'), certFile: file('crt'), keyFile: file('key') },
    },
    'kube-state-metrics': {
      collectors: ['pods', 'secrets'],
      metricLabelsAllowlist: ['pods=[a,b]'],
      rbac: { extraRules: [{ nonResourceURLs: ['/a'], verbs: ['get'] }] },
    },
  });
  expect([missed, steps]).toEqual([
    [],
    [expect.stringContaining("Helm would delete Grafana's PersistentVolumeClaim obs/mon-grafana")],
  ]);
  for (const text of [
    "{ id: 1860, revision: 37, folder: 'Nodes' }",
    'clock-panel@1.0.0',
    'runAsUser: 472',
    "Tls.secretCa(SecretKey.named('etcd', 'ca')",
    "additionalResources: ['secrets']",
  ])
    expect(program).toContain(text);
});

test.each([
  { version: 'v0.20.0' },
  { version: 'latest' },
  { image: 'quay.io/thanos/thanos:v0.20.0' },
  { version: 'v0.39.1' },
])('a Thanos sidecar with %j synthesizes', async (thanos) => {
  const { find, missed } = await moved(spec({ thanos }));
  const { image } = find('StatefulSet', PROMETHEUS).spec.template.spec.containers.find(({ name }: any) =>
    /thanos/.test(name),
  );
  const isUsable = thanos.version === 'v0.39.1';
  expect([image.endsWith(':v0.39.1'), missed.length]).toEqual([isUsable, isUsable ? 0 : 1]);
});

test('a version of Prometheus that is too old is listed', async () => {
  expect((await moved(spec({ version: 'v2.30.0' }))).missed).toEqual(['prometheus.prometheusSpec.version']);
});

test('an agent and shards synthesize', async () => {
  const agent = await moved({
    prometheus: { agentMode: true, prometheusSpec: { remoteWrite: [{ url: 'http://a' }], retention: '1d' } },
  });
  expect(agent.find('StatefulSet', 'prom-agent-mon')).toBeDefined();
  expect(
    (await moved({ ...spec({ shards: 2 }), fullnameOverride: 'a' })).find(
      'StatefulSet',
      'prometheus-a-prometheus-shard-1',
    ),
  ).toBeDefined();
});

test('a flag of the other commands is refused', async () => {
  const { out, err } = await command('migrate', [], '--prometheus-version=3.5.0');
  expect([out, err]).toEqual(['', expect.stringContaining('unknown flag --prometheus-version')]);
});

test.each([
  [true, 'browser', 'translated'],
  [false, 'utc', 'not-needed'],
])('a value is translated only where it says what the stack does anyway (%s, %s)', async (enabled, zone, outcome) => {
  const values = { grafana: { defaultDashboardsTimezone: zone }, 'kube-state-metrics': { selfMonitor: { enabled } } };
  const { keys } = await migrate(values);
  expect(keys).toMatchObject([{ outcome }, { outcome }]);
});

describe("a list for a map, or a map for a list, as Helm's range takes them", () => {
  const groups = [{ name: 'shop', rules: [{ alert: 'ShopDown', expr: 'up{job="shop"} == 0' }] }];
  const monitor = { name: 'shop', selector: { matchLabels: { app: 'shop' } } };
  const mount = { name: 'shop', mountPath: '/shop' };
  test.each<[string, object]>([
    ['ShopDown', { additionalPrometheusRulesMap: [{ groups }] }],
    ['ShopDown', { additionalPrometheusRules: { a: { name: 'shop', groups } } }],
    [
      '"/shop"',
      { prometheus: { additionalServiceMonitors: { a: { ...monitor, endpoints: [{ port: 'a', path: '/shop' }] } } } },
    ],
    [
      'g.example.com',
      { grafana: { route: [{ enabled: true, hostnames: ['g.example.com'], parentRefs: [{ name: 'gate' }] }] } },
    ],
    ['"/shop"', { grafana: { extraSecretMounts: { a: { ...mount, secretName: 'shop' } } } }],
    ['"/shop"', { 'prometheus-node-exporter': { extraHostVolumeMounts: { a: { ...mount, hostPath: '/a' } } } }],
  ])('%s is kept from %j', async (text, values) => {
    const { missed, manifests } = await moved(values);
    expect(missed).toEqual([]);
    expect(JSON.stringify(manifests)).toContain(text);
  });
});

test('every program of this file type-checks', () => expect(typeErrors(programs)).toBe(''));
