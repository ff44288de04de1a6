import { setTimeout as sleep } from 'node:timers/promises';
import { Cache, CacheGroup, CONFIG_MAPS, messageOf } from '../../lib/kube';
import { eventually } from '../e2e/harness/eventually';
import { clientOf, FakeApi } from '../support/fake-api';
import { type Fault, FAULTS, FaultyProxy } from '../support/faulty-proxy';

const timing = { pollMs: 40, watchSeconds: 60, firstRetryMs: 10, longestRetryMs: 200 };
const soon = (check: () => unknown) => eventually(check, 30, 10);
const item = (name: string, value = '', more = {}) => ({
  kind: 'ConfigMap',
  metadata: { name, namespace: 'shop', ...more },
  data: { value },
});

let api: FakeApi;
let proxy: FaultyProxy;
let caches: { stop(): void }[];
/** The names in the cache at each notification. */
let states: string[];
let errors: string[];

function follow(options: any = {}) {
  const cache: Cache<any, any> = new Cache(clientOf(proxy.url, 900), {
    resource: CONFIG_MAPS,
    namespace: 'shop',
    project: ({ metadata, data }: any) => ({ name: metadata.name, value: data.value }),
    onChange: () => states.push(names(cache)),
    onError: (error: unknown) => errors.push(messageOf(error)),
    ...options,
    timing: { ...timing, ...options.timing },
  });
  caches.push(cache);
  return cache;
}
const names = (cache: Cache<any, any>) =>
  cache
    .values()
    .map(({ name }) => name)
    .join();
const watching = () => soon(() => expect(proxy.watches).toHaveLength(1));
const callsOf = (verb: string) => api.calls.filter((call) => call.verb === verb).length;

beforeEach(async () => {
  api = await new FakeApi().start();
  proxy = await new FaultyProxy(api.url).start();
  [caches, states, errors] = [[], [], []];
  api.put(item('a'));
});

afterEach(async () => {
  for (const cache of caches) cache.stop();
  await Promise.all([proxy.stop(), api.stop()]);
});

test('announces a list only once it has every page, also where a page expires', async () => {
  for (let i = 0; i < 349; i++) api.put(item(`n${i}`));
  proxy.inject('a 410', /continue=200/, 1);
  const cache = follow();
  await soon(() => expect(cache.answered).toBe(true));
  expect(states.map((state) => state.split(',').length)).toEqual([350]);
});

test('a change that the projection hides is no change, and values keep their identity across a new list', async () => {
  const cache = follow();
  await watching();
  const before = cache.get('a');
  api.put(item('a', '', { annotations: { heartbeat: '1' } }));
  proxy.inject('a 410 event', /watch/);
  await soon(() => expect(callsOf('list')).toBe(2));
  api.put(item('b'));
  await soon(() => expect(states).toEqual(['a', 'a,b']));
  expect(cache.get('a')).toBe(before);
});

test('a healthy watch resumes from its bookmark, with no list', async () => {
  const cache = follow({ timing: { watchSeconds: 1 } });
  await watching();
  const synced = cache.syncedAt;
  api.put({ ...item('other'), kind: 'Secret' });
  await soon(() => expect(proxy.watches[0]).toContain('resourceVersion=2&'));
  expect(callsOf('list')).toBe(1);
  expect(cache.syncedAt).toBeGreaterThan(synced);
});

describe.each(Object.keys(FAULTS) as Fault[])('%s', (fault) => {
  test('in a watch loses no change, never empties the cache, and leaves one watch', async () => {
    const cache = follow({ timing: { watchSeconds: 1 } });
    await watching();
    proxy.inject(fault, /watch/, 1);
    api.put(item('b'));
    api.remove(item('a'));
    await soon(() => expect(names(cache)).toBe('b'));
    expect(states).not.toContain('');
    await watching();
  });

  test('in a list is no answer', async () => {
    proxy.inject(fault, /limit/, fault === 'a 401' ? 2 : 1);
    follow();
    await soon(() => expect(states).toEqual(['a']));
  });
});

test.each<Fault>(['an end at once', 'a 410 event', 'a 500'])(
  '%s, without end, is met with growing pauses',
  async (fault) => {
    proxy.inject(fault, /watch/, Infinity);
    follow();
    const times = () => proxy.seen.filter(({ url }) => url.includes('watch')).map(({ time }) => time);
    await soon(() => expect(times().length).toBeGreaterThan(8));
    expect(times()[8] - times()[5]).toBeGreaterThanOrEqual(290);
  },
);

test('waits as long as Retry-After asks', async () => {
  proxy.inject('a 429', /limit/, 1);
  follow();
  await watching();
  expect(proxy.seen[1].time - proxy.seen[0].time).toBeGreaterThanOrEqual(1000);
});

test.each([
  [403, 'forbidden'],
  [404, 'absent'],
])('a %d revokes, and its end is noticed', async (status, state) => {
  const cache = follow({ timing: { watchSeconds: 1 } });
  await watching();
  api.deny = () => status;
  await soon(() => expect([cache.state, cache.answered, names(cache)]).toEqual([state, true, '']));
  api.deny = () => undefined;
  await soon(() => expect([cache.state, names(cache)]).toEqual(['ready', 'a']));
  expect(errors).toEqual([]);
});

test('the denials of an API server that is starting revoke nothing', async () => {
  const cache = follow();
  await watching();
  Object.assign(api, { ready: false, deny: () => 403 });
  proxy.inject('reset', /watch/);
  await soon(() => expect(callsOf('list')).toBeGreaterThan(3));
  Object.assign(api, { ready: true, deny: () => undefined });
  api.put(item('b'));
  await soon(() => expect(names(cache)).toBe('a,b'));
  expect(states).not.toContain('');
});

test.each([
  ['get', { name: 'a' }],
  ['list', {}],
])('polls where only %s is allowed, and watches once it may', async (allowed, options) => {
  api.deny = ({ verb }) => (verb === allowed ? undefined : 403);
  const cache = follow(options);
  await soon(() => expect(cache.polling).toBe(true));
  api.put(item('a', 'new'));
  await soon(() => expect(cache.get('a').value).toBe('new'));
  api.remove(item('a'));
  await soon(() => expect([cache.state, names(cache)]).toEqual(['ready', '']));
  api.deny = () => undefined;
  await soon(() => expect(cache.polling).toBe(false));
});

test('a crowd of caches that must poll slows down', async () => {
  api.deny = () => 403;
  const client = clientOf(proxy.url);
  const common = { resource: CONFIG_MAPS, project: () => true, onChange: () => undefined, timing: { pollMs: 3000 } };
  const crowd = Array.from({ length: 300 }, (_, i) => new Cache(client, { ...common, namespace: `n${i}` }));
  const timers = jest.spyOn(globalThis, 'setTimeout');
  caches.push(...crowd, { stop: () => timers.mockRestore() });
  // Requests' deadlines are whole numbers, and jittered pauses are not.
  await soon(() => expect(timers.mock.calls.some(([, ms]) => ms! > 3000 && ms! % 1 > 0 && ms! <= 9000)).toBe(true));
});

test('an object that cannot be projected hides no other', async () => {
  api.put({ ...item('broken'), data: null });
  const cache = follow();
  await soon(() => expect(names(cache)).toBe('a'));
  expect(errors).toHaveLength(1);
});

test('an error never quotes what the server sent', async () => {
  proxy.inject('a malformed line', /./, 1);
  follow();
  await watching();
  expect(errors).toEqual(['/api/v1/namespaces/shop/configmaps: not JSON']);
});

test('a group closes the watches that it no longer keeps', async () => {
  const group = new CacheGroup((name) => follow({ name }));
  group.keep(['a', 'b']);
  await soon(() => expect(proxy.watches).toHaveLength(2));
  expect(group.answered).toBe(true);
  group.keep(['b']);
  await watching();
  await sleep(100);
  expect([group.values(), proxy.watches]).toEqual([[], [expect.stringContaining('metadata.name%3Db')]]);
});
