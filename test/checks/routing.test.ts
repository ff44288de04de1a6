import { ApiObject, App, Chart } from 'cdk8s';
import { Secret } from 'cdk8s-plus-28';
import {
  Alertmanager,
  AlertmanagerConfig,
  type AlertmanagerProps,
  AlertMatcher,
  Checks,
  Namespaces,
  Notifier,
  Prometheus,
  PrometheusRule,
  Rule,
  SecretKey,
} from '../../lib';
import { NotificationTemplates } from '../../lib/languages/template/notification';
import { BROKEN, SHARED, WORKING } from '../workloads/alertmanager/templates';

const key = (name: string) => SecretKey.named('keys', name);
const hook = Notifier.webhook({ url: 'http://hook' });
const all = { configNamespaces: Namespaces.all() };
const { is, matches } = AlertMatcher;

function findingsOf(build: (chart: Chart) => unknown): string[] {
  const chart = new Chart(new App(), 'chart', { namespace: 'shop' });
  build(chart);
  return Checks.of(chart)
    .findings()
    .map(({ severity, code, field, message }) => `${severity} ${code} ${field}: ${message}`);
}
const one = (text: string) => [expect.stringContaining(text)];

describe('templates', () => {
  const templates = new NotificationTemplates('0.33.1', [SHARED]);
  test.each(BROKEN)('%s fails', (text, reason) =>
    expect(templates.errorIn(text)?.slice(0, reason.length)).toBe(reason),
  );
  test.each(WORKING)('%s renders', (text) => expect(templates.errorIn(text)).toBeUndefined());

  test("are a warning on an Alertmanager, an error in a team's construct, and unknown where its templates are", () => {
    const receivers = (title: string) => [
      { name: 'r', notifiers: [Notifier.slack({ webhookUrlSecret: key('s'), title })] },
    ];
    expect(
      findingsOf((chart) => new Alertmanager(chart, 'main', { receivers: receivers('{{ template "x" . }}') })),
    ).toEqual(one('warning notification-template receivers[0].slack_configs[0].title'));
    expect(
      findingsOf((chart) => new AlertmanagerConfig(chart, 'team', { receivers: receivers('{{ .Labels.a }}') })),
    ).toEqual(one('error notification-template receivers[0].slackConfigs[0].title'));
    expect(
      findingsOf((chart) => new AlertmanagerConfig(chart, 'team', { receivers: receivers('{{ template "x" . }}') })),
    ).toEqual([]);
  });
});

describe('from rule to receiver', () => {
  const receivers = [{ name: 'r' }];
  const routed = (routes: object[]) =>
    findingsOf((chart) => new Alertmanager(chart, 'main', { receivers, route: { receiver: 'r', routes } }));
  const alert = (chart: Chart, name: string, expr: string, severity = 'warning') =>
    new PrometheusRule(chart, name, { rules: [Rule.alert(name, { expr, severity })] });

  test('a route that a sibling hides', () => {
    const [wide, narrow] = [
      { matchers: [matches('severity', 'critical|warning')] },
      { matchers: [is('severity', 'critical'), is('team', 'a')] },
    ];
    expect(routed([wide, narrow])).toEqual(one('hidden-route route.routes[1]: routes[0] comes first'));
    expect(routed([{}, narrow])).toEqual(one('hidden-route'));
    expect(routed([narrow, wide])).toEqual([]);
    expect(routed([{ ...wide, continueMatching: true }, narrow])).toEqual([]);
  });

  test("a team's route for another namespace", () => {
    const asking = (namespace: string) =>
      findingsOf(
        (chart) =>
          new AlertmanagerConfig(chart, 'team', {
            receivers,
            route: { receiver: 'r', matchers: [is('namespace', namespace)] },
          }),
      );
    expect(asking('bank')).toEqual(
      one('route-never-matches route.matchers: no alert has both namespace="bank" and namespace="shop"'),
    );
    expect(asking('shop')).toEqual([]);
  });

  test.each([
    ["a team's", (chart: Chart) => new AlertmanagerConfig(chart, 'team', { receivers })],
    [
      "the platform's",
      (chart: Chart) =>
        new Alertmanager(chart, 'main', {
          receivers,
          route: { receiver: 'r', routes: [{ matchers: [is('namespace', 'shop')] }] },
        }),
    ],
  ])('an alert that has lost the namespace that %s route needs', (_, route) => {
    const found = (expr: string) => findingsOf((chart) => [route(chart), alert(chart, 'errors', expr)]);
    expect(found('sum(rate(errors_total[5m])) > 1')).toEqual(
      one('warning alert-misses-route rules[0].expr: alert "errors" has no label namespace'),
    );
    expect(found('sum by (namespace) (rate(errors_total[5m])) > 1')).toEqual([]);
  });

  test('an enforced label gives the namespace back', () => {
    const build = (chart: Chart) => [
      new Prometheus(chart, 'main', { enforcedNamespaceLabel: 'namespace' }),
      new AlertmanagerConfig(chart, 'team', { receivers }),
      alert(chart, 'errors', 'sum(a) > 1'),
    ];
    expect(findingsOf(build)).toEqual([]);
  });

  test('an inhibition whose equal labels are missing on both sides', () => {
    const found = (by: string, equal = ['node']) =>
      findingsOf((chart) => {
        new Alertmanager(chart, 'main', {
          inhibitions: [{ source: [is('severity', 'critical')], target: [is('severity', 'warning')], equal }],
        });
        alert(chart, 'outage', `sum ${by} (a) > 1`, 'critical');
        alert(chart, 'symptom', 'sum(b) > 1');
      });
    expect(found('')).toEqual(
      one('inhibition-mutes-all inhibit_rules[0].equal: alert "outage" and alert "symptom" both lack node'),
    );
    expect(found('by (node)')).toEqual([]);
    expect(found('', ['node', 'alertname'])).toEqual([]);
  });

  test("a team's route that takes alerts from the root receiver", () => {
    const found = (routes: object[], notifiers = [hook]) =>
      findingsOf((chart) => [
        new Alertmanager(chart, 'main', {
          ...all,
          receivers: [{ name: 'r', notifiers }],
          route: { receiver: 'r', routes },
        }),
        new AlertmanagerConfig(chart, 'team', { receivers }),
      ]);
    expect(found([])).toEqual(
      one('warning route-takes-alerts route: alerts that enter this route no longer reach "r"'),
    );
    expect(found([{ receiver: 'r' }])).toEqual([]);
    expect(found([], [])).toEqual([]);
  });

  test('an AlertmanagerConfig that nobody reads', () => {
    const found = (props: AlertmanagerProps, declared = false) =>
      findingsOf((chart) => {
        const alertmanager = new Alertmanager(chart, 'main', props);
        new AlertmanagerConfig(chart, 'team', { receivers, readBy: declared ? [alertmanager] : [] });
      });
    expect(found({})).toEqual(
      one('warning config-not-read : Alertmanager shop/main leaves it out: it reads no AlertmanagerConfig'),
    );
    expect(found({ configNamespaces: Namespaces.named('bank') }, true)).toEqual(one('error config-not-read'));
    expect(found({ ...all, configLabels: { a: 'b' } })).toEqual(one('whose labels match a=b'));
    expect(found({ ...all, configLabels: { a: 'b' } }, true)).toEqual([]);
  });

  test('a Secret that is not granted, or lacks the key', () => {
    const found = (name: string, declared: boolean) =>
      findingsOf((chart) => {
        const urlSecret = SecretKey.of(new Secret(chart, 'secret', { stringData: { url: 'http://a' } }), name);
        const alertmanager = new Alertmanager(chart, 'main', all);
        new AlertmanagerConfig(chart, 'team', {
          receivers: [{ name: 'r', notifiers: [Notifier.webhook({ urlSecret })] }],
          readBy: declared ? [alertmanager] : [],
        });
      });
    expect(found('url', false)).toEqual(one('error secret-not-granted'));
    expect(found('uri', true)).toEqual(one('error missing-secret-key'));
    expect(found('url', true)).toEqual([]);
  });

  test('a raw object gets warnings only, even with failOnForeign', () => {
    const raw = {
      apiVersion: 'monitoring.coreos.com/v1alpha1',
      kind: 'AlertmanagerConfig',
      spec: { route: { receiver: 'missing' } },
    };
    expect(findingsOf((chart) => [Checks.of(chart).failOnForeign(), new ApiObject(chart, 'raw', raw)])).toEqual(
      one('warning invalid-route spec.route.receiver'),
    );
  });
});
