import { parseByteSize } from '../../lib/formats/quantity';
import { formatDuration, parseDuration } from '../../lib/formats/duration';
import { parseQuantity } from '../../lib/formats/quantity';
import { formatSelector, matchesSelector, selectorProblems } from '../../lib/schema/selectors';
import { nearestName } from '../../lib/formats/text';
import { prometheusVersionFault, versionAtLeast, versionInTag } from '../../lib/formats/version';

test.each([
  ['0', 0],
  ['500ms', 500],
  ['1m500ms', 60_500],
  ['1h30m', 5_400_000],
  ['1y1w1d', 373 * 86_400_000],
  ...['', '30', '1.5h', '30m1h', '-1s', '5S', '5s\n', '293y'].map((text) => [text, undefined] as const),
])('the duration %j is %p ms', (text, millis) => expect(parseDuration(text)).toBe(millis));

test('durations are written in the largest unit that holds them', () => {
  expect([0, 500, 90_000, 15 * 86_400_000].map(formatDuration)).toEqual(['0s', '500ms', '90s', '15d']);
});

test('sizes count in powers of 1024, with or without the i', () => {
  expect(['0', '12B', '1KB', '1KiB', '1.5MB'].map(parseByteSize)).toEqual([0, 12, 1024, 1024, 1_572_864]);
  expect(['', '10', '10Mi', 'x10MB', '1kB', '8EB'].map(parseByteSize)).toEqual(Array(6).fill(undefined));
});

test('quantities', () => {
  expect([2, '1.1', '1100m', '1Ki', '1e3', '2E', 'x'].map(parseQuantity)).toEqual([
    2,
    1.1,
    1.1,
    1024,
    1e3,
    2e18,
    undefined,
  ]);
});

test('versions compare by number', () => {
  expect(versionAtLeast('v3.10.0-distroless', '3.9')).toBe(true);
  expect(versionAtLeast('3.5', '3.5.0')).toBe(true);
  expect(versionAtLeast('2.55.1', '3')).toBe(false);
  expect(prometheusVersionFault('2.53')).toBeUndefined();
  expect(prometheusVersionFault('2.52.9')).toContain('too old');
  expect(prometheusVersionFault('latest')).toContain('not a version');
});

test.each([
  ['prometheus:v3.5.3-distroless', '3.5.3'],
  ['registry:5000/prometheus:3.5.3.1', '3.5.3'],
  ['grafana:11.2', '11.2'],
  ['thanos:v0.39.1@sha256:0123', '0.39.1'],
  ['thanos@sha256:0123', undefined],
  ['registry:5000/prometheus', undefined],
  ['prometheus:latest', undefined],
])('the version in the tag of %s is %p', (image, version) => expect(versionInTag(image)).toBe(version));

test('a name is suggested only when it is near', () => {
  const known = ['port', 'path', 'honorLabels', 'honorTimestamps'];
  expect(
    ['pth', 'HONOR_LABELS', 'honourLabel', 'host', 'x'.repeat(1e6)].map((name) => nearestName(name, known)),
  ).toEqual(['path', 'honorLabels', 'honorLabels', undefined, undefined]);
});

describe('label selectors', () => {
  const requiring = (key: string, operator: string, values?: string[]) => ({
    matchExpressions: [{ key, operator, values }],
  });

  test.each([
    [undefined, false],
    [{}, true],
    [{ matchLabels: { app: 'web', blank: '' } }, true],
    [{ matchLabels: { missing: '' } }, false],
    [{ matchLabels: { app: 'web' }, ...requiring('tier', 'Exists') }, false],
    [requiring('app', 'In', ['db', 'web']), true],
    [requiring('missing', 'In', ['']), false],
    [requiring('app', 'NotIn', ['web']), false],
    [requiring('missing', 'NotIn', ['web']), true],
    [requiring('blank', 'Exists'), true],
    [requiring('constructor', 'Exists'), false],
    [requiring('constructor', 'DoesNotExist'), true],
    [requiring('app', 'Unknown', ['db']), false],
  ])('%j matches: %p', (selector, expected) => {
    expect(matchesSelector(selector, { app: 'web', blank: '' })).toBe(expected);
  });

  test.each([
    [{ matchLabels: { 'a b': 'c' } }, 's.matchLabels["a b"]', 'not a valid label name'],
    [{ matchLabels: { app: 'web.*' } }, 's.matchLabels.app', 'not a valid label value'],
    [requiring('app', 'in', ['a']), 's.matchExpressions[0].operator', 'use In'],
    [requiring('app', 'In', []), 's.matchExpressions[0].values', 'at least one value'],
    [requiring('app', 'Exists', ['a']), 's.matchExpressions[0].values', 'takes no values'],
  ])('%j is refused', (selector, path, message) => {
    expect(selectorProblems(selector, 's')).toMatchObject([{ path, message: expect.stringContaining(message) }]);
  });

  test('a valid one passes, and is written as kubectl takes it', () => {
    const selector = { matchLabels: { 'example.com/z': 'A_b', b: '' }, ...requiring('a', 'NotIn', ['y', 'x']) };
    expect(selectorProblems(selector, 's')).toEqual([]);
    expect(formatSelector(selector)).toBe('a notin (x,y),b=,example.com/z=A_b');
  });
});
