import { Secret } from 'cdk8s-plus-33';
import { Auth, Prometheus, SecretKey } from '../../lib';
import { Manifests } from '../support/manifests';

const synth = (secretProps: object, later?: (secret: Secret) => void) =>
  Manifests.of((chart) => {
    const secret = new Secret(chart, 'push', { metadata: { name: 'push' }, ...secretProps });
    const auth = Auth.bearer(SecretKey.of(secret, 'token'));
    new Prometheus(chart, 'main', { remoteWrite: [{ url: 'https://metrics.example.com/push', auth }] });
    later?.(secret);
  });

test("a remote's key must be in its Secret", () => {
  expect(() => synth({ stringData: { tokn: 'a' } })).toThrow(
    'main: remoteWrite[0].auth: Secret push has no key "token"; use one of tokn',
  );
});

test("a remote's Secret must be in the Prometheus's namespace", () => {
  expect(() => synth({ metadata: { name: 'push', namespace: 'other' } })).toThrow(
    'remoteWrite[0].auth: Secret other/push is in another namespace',
  );
});

test('an empty Secret, and a key that is added later, pass', () => {
  expect(synth({}).one('Secret').metadata.name).toBe('push');
  const late = synth({ stringData: { other: 'a' } }, (secret) => secret.addStringData('token', 'b'));
  expect(late.one('Secret').stringData.token).toBe('b');
});
