import { compileAlertmanagerConfig } from '../../lib/compiler/alerting';
import { ANY_READER } from '../../lib/compiler/alerting/context';
import { withoutGlobalCredentials } from '../../lib/compiler/alerting/global-credentials';
import { everyFieldConfigs } from '../workloads/alertmanager/every-field';

test('global credentials move into the receivers that would inherit them, and harmless settings stay', () => {
  const client = {
    proxy_url: 'http://proxy',
    basic_auth: { username: 'u' },
    tls_config: { ca_file: 'ca', key_file: 'key' },
  };
  const global = {
    smtp_from: 'a',
    smtp_auth_username: 'u',
    smtp_auth_password_file: 'p',
    rocketchat_token_file: 't',
    http_config: client,
  };
  const receiver = {
    name: 'r',
    email_configs: [{}, { auth_password: 'own' }],
    rocketchat_configs: [{ http_config: {} }],
    webhook_configs: [{}],
  };
  expect(withoutGlobalCredentials({ global, receivers: [receiver] })).toEqual({
    global: { smtp_from: 'a', http_config: { proxy_url: 'http://proxy', tls_config: { ca_file: 'ca' } } },
    receivers: [
      {
        name: 'r',
        email_configs: [
          { auth_username: 'u', auth_password_file: 'p' },
          { auth_username: 'u', auth_password: 'own' },
        ],
        rocketchat_configs: [{ token_file: 't', http_config: {} }],
        webhook_configs: [{ http_config: client }],
      },
    ],
  });
});

describe('an AlertmanagerConfig', () => {
  const [config] = everyFieldConfigs('shop');
  const reader = { ...ANY_READER, namespace: 'mon', permissive: false };
  const errorsOf = (manifest: object, by = reader) =>
    compileAlertmanagerConfig(manifest, by, true).fragment.diagnostics.flatMap(({ severity, code }) =>
      severity === 'error' ? code : [],
    );

  test("may, only in the Alertmanager's own namespace, use the pod's files and identity", () => {
    expect([...new Set(errorsOf(config))].sort()).toEqual(['untrusted-credentials', 'untrusted-file']);
    expect(errorsOf(config, { ...reader, namespace: 'shop' })).toEqual([]);
  });

  test('is refused for fields that are too new', () => {
    expect(new Set(errorsOf(config, { ...reader, namespace: 'shop', version: '0.28.0' }))).toEqual(
      new Set(['unsupported-field']),
    );
  });

  test('is bounded in depth and regexes', () => {
    const withRoute = (route: object) => ({
      ...config,
      spec: { receivers: [{ name: 'r' }], route: { receiver: 'r', ...route } },
    });
    expect(
      errorsOf(withRoute(Array.from({ length: 5000 }).reduce<object>((child) => ({ routes: [child] }), {}))),
    ).toEqual(['invalid-route']);
    expect(
      errorsOf(withRoute({ matchers: [{ name: 'a', matchType: '=~', value: '[a-z]{1000}'.repeat(500) }] })),
    ).toEqual(['object-too-large']);
  });
});
