import { ApiObject, Duration } from 'cdk8s';
import { parse } from 'yaml';
import { Auth } from '../../../lib/values/auth';
import { ConfigMapKey, SecretKey } from '../../../lib/values/keys';
import { Tls } from '../../../lib/values/tls';
import { Alertmanager, AlertMatcher, Notifier } from '../../../lib/workloads/alertmanager';
import { byName, newChart, synth } from './synth';

const key = SecretKey.named('credentials', 'key');
const url = 'https://hooks.test';
const mail = { to: ['a@example.com'], sender: 'b@example.com', smarthost: 'smtp.test:587' };
const receivers = ['fallback', 'pager', 'shop', 'audit'].map((name) => ({ name }));
const textOf = (props) => synth(props)['Secret/alertmanager-main'].stringData['alertmanager.yaml'];
const notifying = (...notifiers) => ({ receivers: [{ name: 'team', notifiers }] });

describe('receiversFor', () => {
  const alertmanager = new Alertmanager(newChart(), 'main', {
    receivers,
    route: {
      receiver: 'fallback',
      routes: [
        { receiver: 'audit', matchers: [AlertMatcher.isNot('audit', '')], continueMatching: true },
        {
          receiver: 'shop',
          matchers: [AlertMatcher.matches('namespace', 'shop|cart')],
          routes: [
            { matchers: [AlertMatcher.is('env', 'dev')] },
            { receiver: 'pager', matchers: [AlertMatcher.is('severity', 'critical')] },
          ],
        },
        { receiver: 'pager', matchers: [AlertMatcher.is('constructor', ''), AlertMatcher.is('severity', 'critical')] },
      ],
    },
  });

  test.each([
    [{}, ['fallback']],
    [{ namespace: 'workshop' }, ['fallback']],
    [{ namespace: 'cart' }, ['shop']],
    [{ namespace: 'cart', severity: 'critical' }, ['pager']],
    [{ namespace: 'cart', severity: 'critical', env: 'dev' }, ['shop']],
    [{ audit: 'yes' }, ['audit']],
    [{ audit: 'yes', severity: 'critical' }, ['audit', 'pager']],
  ])('%j reaches %j', (labels, reached) => {
    expect(alertmanager.receiversFor(labels)).toEqual(reached);
  });

  test('it does not guess at routes that it cannot see', () => {
    expect(() => new Alertmanager(newChart(), 'main', { configSecret: key }).receiversFor({})).toThrow('amtool');
  });
});

test('a single receiver needs no route', () => {
  expect(parse(textOf(notifying(Notifier.webhook({ url }))))).toEqual({
    receivers: [{ name: 'team', webhook_configs: [{ url, send_resolved: true }] }],
    route: { receiver: 'team' },
  });
});

test('each file that the configuration names is mounted', () => {
  const props = notifying(
    Notifier.slack({ webhookUrlSecret: SecretKey.named('slack', 'url') }),
    Notifier.webhook({ url, auth: Auth.bearer(key), tls: Tls.configMapCa(ConfigMapKey.named('trust', 'ca.crt')) }),
  );
  const files = textOf(props).match(/\/etc\/[^"]+/g);
  const { containers, volumes } = synth({ ...props, secrets: ['slack'] })['StatefulSet/alertmanager-main'].spec.template
    .spec;
  const sourceOf = (file: string) => {
    const mount = containers[0].volumeMounts.find(({ mountPath }) => file.startsWith(`${mountPath}/`));
    const { secret, configMap } = volumes.find(({ name }) => name === mount.name);
    return secret?.secretName ?? configMap.name;
  };
  expect(files.map(sourceOf).sort()).toEqual(['credentials', 'slack', 'trust']);
});

test("text stays text, also for the operator's reloader", () => {
  const text = 'cost: $(POD_NAME) "a\\b" \u2028\u0085 on';
  const written = textOf(notifying(Notifier.slack({ webhookUrlSecret: key, text })));
  expect(written).not.toMatch(/\$\(|[\u2028\u0085]/);
  expect(parse(written).receivers[0].slack_configs[0].text).toBe(text);
});

test.each([
  '{{ range $key, $value := .CommonLabels }}{{ $value }}{{ end }}',
  '{{ $labels := .CommonLabels }}{{ $labels.a }}',
  'a $value',
  '{{ "$value" }}',
])('the template %s passes', (text) => {
  expect(
    parse(textOf(notifying(Notifier.slack({ webhookUrlSecret: key, text })))).receivers[0].slack_configs[0].text,
  ).toBe(text);
});

const below = (child) => ({ receivers, route: { receiver: 'shop', routes: [{}, child] } });

test.each([
  [
    below({ receiver: 'pagre' }),
    'chart/main: route.routes[1].receiver: there is no receiver "pagre"; name one of "fallback", "pager"',
  ],
  [{ route: { receiver: 'pager' } }, 'route.receiver: there is no receiver "pager"; add it to receivers'],
  [{ receivers }, 'route: is missing'],
  [{ receivers, route: {} }, 'route.receiver: the root route needs a receiver'],
  [{ receivers, route: { receiver: 'shop', matchers: [AlertMatcher.is('a', 'b')] } }, 'route.matchers'],
  [{ receivers, route: { receiver: 'shop', continueMatching: true } }, 'route.continueMatching'],
  [{ receivers: [{ name: 'a' }, { name: 'a' }], route: { receiver: 'a' } }, 'receivers[1].name: "a" is used twice'],
  [
    below({ matchers: [AlertMatcher.matches('a', '(?!b)')] }),
    'route.routes[1].matchers[0]: a=~"(?!b)" is not a valid RE2',
  ],
  [below({ matchers: [AlertMatcher.is('a', undefined as any)] }), 'the value for "a" is undefined'],
  [below({ groupBy: ['...', 'a'] }), 'route.routes[1].groupBy'],
  [below({ groupInterval: Duration.seconds(0) }), 'route.routes[1].groupInterval: got 0ms'],
  [{ inhibitions: [{ source: [], target: [] }] }, 'inhibitions[0].source: is empty'],
  [{ receivers, configSecret: key }, 'receivers: configSecret replaces it'],
  [notifying(Notifier.webhook({})), 'receivers[0].notifiers[0].url: give exactly one'],
  [notifying(Notifier.webhook({ url: 'hooks.test' })), 'url: "hooks.test" is not a valid URL'],
  [
    notifying(Notifier.webhook({ url, auth: Auth.serviceAccountToken() })),
    'auth: is of a kind that only Prometheus has',
  ],
  [notifying(Notifier.webhook({ url, tls: Tls.clusterCa() })), 'kube-root-ca.crt'],
  [notifying(Notifier.slack({ webhookUrlSecret: key, text: '{{ $labels.pod }}' })), 'text: $labels exists only in'],
  [notifying(Notifier.pagerDuty({ routingKeySecret: key, severity: 'page' })), 'severity: "page" is unknown'],
  [notifying(Notifier.opsgenie({ apiKeySecret: key, priority: 'high' })), 'priority: "high" is unknown'],
  [notifying(Notifier.email({ ...mail, smarthost: 'smtp.test' })), 'smarthost: "smtp.test" is not host:port'],
  [notifying(Notifier.email({ ...mail, to: ['ops'] })), 'to[0]: "ops" is not a valid email address'],
  [notifying(Notifier.email({ ...mail, passwordSecret: key })), 'username: is missing'],
  [notifying(Notifier.email({ ...mail, username: 'am' })), 'passwordSecret: is missing'],
  [notifying(Notifier.slack({ webhookUrlSecret: key, chanel: '#ops' } as any)), 'did you mean "channel"'],
  [below({ matchers: ['severity="critical"'] }), 'route.routes[1].matchers[0]: got'],
  [below({ continue: true }), 'route.routes[1].continue: is called continueMatching'],
])('synth refuses what cannot work (%#)', (props, message) => {
  expect(() => synth(props)).toThrow(message);
});

test.each([
  Notifier.webhook({ url: 'https://me:hunter2@hooks.test' }),
  Notifier.slack({ webhookUrlSecret: 'https://hooks.test/hunter2' as any }),
])('a credential in the props is refused, and not repeated (%#)', (notifier) => {
  expect(() => synth(notifying(notifier))).toThrow(/^(?!.*hunter2).*Secret/);
});

test('a Secret of another namespace is refused', () => {
  const chart = newChart();
  const secret = new ApiObject(chart, 'secret', {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'pd', namespace: 'shop' },
  });
  const props = notifying(Notifier.webhook({ url, auth: Auth.bearer(SecretKey.of(secret, 'key')) }));
  new Alertmanager(chart, 'main', props);
  expect(() => byName(chart)).toThrow('receivers[0].notifiers[0].auth: Secret shop/pd is outside the workload');
});

test.each<[object, string]>([
  [{ configLabels: { a: 'b' } }, 'configLabels: no AlertmanagerConfig is read'],
  [
    { globalSettings: { resolve_timout: '5m' } },
    'globalSettings.resolve_timout: Alertmanager has no such field; did you mean resolve_timeout?',
  ],
  [{ globalSettings: { slack_api_url: 'https://secret' } }, 'got a string, which would be in the manifests'],
  [{ receivers: [{ name: 'r', notifiers: [Notifier.of('victor', {})] }] }, 'no integration "victor"'],
  [
    { receivers: [{ name: 'r', notifiers: [Notifier.of('sns', { sigv4: { secret_key: key } })] }] },
    'cannot read this from a file',
  ],
  [
    {
      receivers: [
        { name: 'r', notifiers: [Notifier.webhook({ url: 'http://a', additionalSettings: { url: 'http://b' } })] },
      ],
    },
    'an option sets this field',
  ],
  [
    { version: '0.28.0', receivers: [{ name: 'r', notifiers: [Notifier.of('mattermost', {})] }] },
    'needs Alertmanager 0.30.0',
  ],
  [{ templates: ['{{ define "a" }}'] }, 'templates[0]: this "define" has no {{ end }}'],
  [{ timeIntervals: [{ name: 't', periods: [{ times: ['22:00-06:00'] }] }] }, 'split a range that passes midnight'],
  [{ timeIntervals: [{ name: 't', periods: [{ location: 'europe/berlin' }] }] }, 'is not a time zone'],
  [
    {
      timeIntervals: [{ name: 't', periods: [{}] }],
      receivers: [{ name: 'r' }],
      route: { receiver: 'r', muteTimeIntervals: ['t'] },
    },
    'allows no time intervals on the root',
  ],
  [{ templates: [''], configSecret: key }, 'templates: configSecret replaces it'],
])('an Alertmanager refuses a mistake (%#)', (props, message) => {
  expect(() => synth(props)).toThrow(message);
});
