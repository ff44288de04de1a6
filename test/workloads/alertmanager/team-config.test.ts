import { App, Chart } from 'cdk8s';
import {
  Alertmanager,
  AlertmanagerConfig,
  type AlertmanagerConfigProps,
  type AlertmanagerProps,
  AlertMatcher,
  Auth,
  Checks,
  ConfigMapKey,
  ConfigMatcherStrategy,
  Namespaces,
  Notifier,
  PrometheusOperator,
  SecretKey,
  Tls,
} from '../../../lib';
import { renderFragment } from '../../../lib/compiler';
import { compileAlertmanagerConfig } from '../../../lib/compiler/alerting';
import { ANY_READER } from '../../../lib/compiler/alerting/context';
import { Manifests } from '../../support/manifests';

const key = (name: string) => SecretKey.named('keys', name);
const all = { configNamespaces: Namespaces.all() };
const { is, matches } = AlertMatcher;

describe('AlertmanagerConfig', () => {
  const notifiers = [
    Notifier.webhook({
      url: 'http://hook',
      maxAlerts: 2,
      auth: Auth.basic(key('u'), key('p')),
      tls: Tls.configMapCa(ConfigMapKey.named('trust', 'ca'), { clientCertificate: key('c'), clientKey: key('k') }),
    }),
    Notifier.webhook({ urlSecret: key('url'), auth: Auth.bearer(key('t'), 'Token'), sendResolved: false }),
    Notifier.slack({
      webhookUrlSecret: key('s'),
      title: 't',
      additionalSettings: { icon_emoji: ':fire:', actions: [{ type: 'button', text: 'a', url: 'http://b' }] },
    }),
    Notifier.pagerDuty({
      routingKeySecret: key('r'),
      additionalSettings: { details: { a: 'b' }, links: [{ href: 'http://a', text: 'a' }] },
    }),
    Notifier.opsgenie({ apiKeySecret: key('o'), teams: ['ops'], url: 'https://api.test' }),
    Notifier.email({
      to: ['a@b.c'],
      sender: 'd@e.f',
      smarthost: 'smtp:25',
      username: 'u',
      passwordSecret: key('e'),
      subject: 's',
      requireTls: false,
    }),
    Notifier.teams({ webhookUrlSecret: key('m'), text: 't' }),
    Notifier.discord({ webhookUrlSecret: key('d'), message: 'm' }),
    Notifier.telegram({ botTokenSecret: key('b'), chatId: -5, messageThreadId: 2 }),
    Notifier.pushover({ userKeySecret: key('pu'), tokenSecret: key('pt'), priority: '1' }),
    Notifier.of('victorops', { routing_key: 'r', api_key: key('v'), api_url: 'https://v.test/' }),
  ];
  const routing = {
    receivers: [{ name: 'all', notifiers }],
    route: {
      receiver: 'all',
      groupBy: ['a'],
      routes: [{ matchers: [matches('a.b', '\\d"\n')], continueMatching: true, muteTimeIntervals: ['t'] }],
    },
    inhibitions: [{ source: [is('a', 'b')], target: [is('c', 'd')], equal: ['e'] }],
    timeIntervals: [{ name: 't', periods: [{ times: ['09:00-17:00'], daysOfMonth: ['1:5'], weekdays: ['monday'] }] }],
  };

  test('compiles back to what an Alertmanager makes of the same props', () => {
    const manifests = Manifests.of((chart) => {
      const main = new Alertmanager(chart, 'main', {
        ...routing,
        ...all,
        configMatcherStrategy: ConfigMatcherStrategy.NONE,
      });
      new AlertmanagerConfig(chart, 'team', { ...routing, readBy: [main] });
      Checks.of(chart).suppress('route-takes-alerts', 'the two are only compared');
    });
    const { fragment } = compileAlertmanagerConfig(manifests.one('AlertmanagerConfig'), {
      ...ANY_READER,
      matcherStrategy: 'None',
    });
    const plain = (text: string) =>
      JSON.parse(
        text
          .replaceAll('monitoring/team/', '')
          .replace(/_file":/g, '":')
          .replace(/\/etc\/alertmanager\/\w+\//g, ''),
      );
    const [[route], receivers, inhibit_rules, time_intervals] = renderFragment(
      fragment,
      ({ name, key: item }) => `${name}/${item}`,
    ).lines.map((line) => plain(line).items);
    const own = plain(manifests.one('Secret').stringData['alertmanager.yaml']);
    expect({ route, receivers, inhibit_rules, time_intervals }).toEqual({
      ...own,
      route: { ...own.route, continue: true },
    });
  });

  test('grants its Secrets by name across repos, and gets the labels that the reader selects', () => {
    const platform = new Alertmanager(new Chart(new App(), 'p', { namespace: 'mon' }), 'main', {
      ...all,
      configLabels: { for: 'main' },
    });
    const manifests = Manifests.of((chart) => {
      const readBy = [Alertmanager.fromAttributes(chart, 'main', JSON.parse(JSON.stringify(platform.attributes)))];
      new AlertmanagerConfig(chart, 'team', { readBy, receivers: [{ name: 'r', notifiers: notifiers.slice(0, 1) }] });
    }, 'shop');
    expect(manifests.permissionsOf('alertmanager-main')).toEqual([
      'shop: get,list,watch configmaps=trust',
      'shop: get,list,watch secrets=keys',
    ]);
    expect(manifests.one('AlertmanagerConfig').metadata.labels).toEqual({ for: 'main' });
  });

  test('is part of receiversFor', () => {
    const chart = new Chart(new App(), 'chart', { namespace: 'mon' });
    const alertmanager = new Alertmanager(chart, 'main', { configNamespaces: Namespaces.named('shop') });
    for (const namespace of ['shop', 'bank'])
      new AlertmanagerConfig(chart, namespace, { namespace, receivers: [{ name: 'r' }] });
    expect(['shop', 'bank'].map((namespace) => alertmanager.receiversFor({ namespace }))).toEqual([
      ['shop/shop/r'],
      ['nobody'],
    ]);
  });

  test.each<[Partial<AlertmanagerConfigProps>, string]>([
    [{ receivers: [] }, 'receivers: there is none'],
    [
      { route: { receiver: 'r', routes: [{ groupBy: [] }] } },
      'route.routes[0].groupBy: an empty list would be dropped',
    ],
    [{ timeIntervals: [{ name: 't', periods: [{ location: 'UTC' }] }] }, 'has no time zones'],
    [{ route: { receiver: 'x' } }, 'there is no receiver "x"'],
    [{ receivers: [{ name: 'r', notifiers: [Notifier.of('jira', { project: 'a' })] }] }, 'jira'],
    [{ receivers: [{ name: 'r', notifiers: [Notifier.of('opsgenie', { mesage: 'a' })] }] }, 'mesage'],
  ])('refuses %j', (props, message) => {
    expect(() =>
      Manifests.of((chart) => new AlertmanagerConfig(chart, 'team', { receivers: [{ name: 'r' }], ...props })),
    ).toThrow(message);
  });
});

describe("an Alertmanager's permissions", () => {
  const rights = (props: AlertmanagerProps) =>
    Manifests.of((chart) => new Alertmanager(chart, 'main', props)).permissionsOf('alertmanager-main');
  const own = [
    'monitoring: get,list,watch configmaps=alertmanager-main-settings',
    'monitoring: get,list,watch secrets=alertmanager-main',
  ];

  test('are none without configNamespaces', () => {
    expect(rights({ webTlsSecretName: 'tls', basicAuthSecretName: 'login' })).toEqual([]);
    expect(rights({ configNamespaces: Namespaces.named() })).toEqual([]);
  });

  test('follow configNamespaces', () => {
    expect(rights({ configNamespaces: Namespaces.named('shop') })).toEqual([
      ...own,
      'shop: create,patch events',
      'shop: list,watch alertmanagerconfigs',
    ]);
    expect(rights({ configNamespaces: Namespaces.labelled({ a: 'b' }) })).toEqual([
      'cluster: create,patch events',
      'cluster: list,watch alertmanagerconfigs',
      'cluster: list,watch namespaces',
      ...own,
    ]);
  });

  test("are the operator's under managedBy", () => {
    const manifests = Manifests.of(
      (chart) =>
        new Alertmanager(chart, 'main', {
          configNamespaces: Namespaces.named('shop'),
          managedBy: new PrometheusOperator(chart, 'operator'),
        }),
    );
    expect(manifests.permissionsOf('alertmanager-main')).toEqual([]);
    expect(manifests.permissionsOf('operator')).toEqual(
      expect.arrayContaining(['shop: list,watch alertmanagerconfigs', 'shop: get,list,watch secrets']),
    );
    expect(manifests.one('Deployment').spec.template.spec.containers[0].args).toContain(
      '--alertmanager-config-namespaces=monitoring,shop',
    );
  });
});
