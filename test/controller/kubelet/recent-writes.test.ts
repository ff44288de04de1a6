import { RecentWrites } from '../../../lib/controller/kubelet/recent-writes';

const at = (version: string) => ({ name: 'a', version });

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('our last write stands until the cache has passed what it replaced', () => {
  const recent = new RecentWrites(() => undefined);
  recent.record('a', undefined, at('1'));
  recent.record('a', at('1'), at('2'));
  expect(recent.over([]).get('a')).toEqual(at('2'));
  expect(recent.over([at('1')]).get('a')).toEqual(at('2'));
  expect(recent.over([at('3')]).get('a')).toEqual(at('3'));
  expect(recent.over([]).size).toBe(0);
});

test('what we deleted stays out', () => {
  const recent = new RecentWrites(() => undefined);
  recent.record('a', at('1'), undefined);
  expect(recent.over([at('1')]).size).toBe(0);
});

test('a write that the cache never shows is given up, and asks for a pass', () => {
  const onExpiry = jest.fn();
  const recent = new RecentWrites(onExpiry);
  recent.record('a', undefined, at('1'));
  jest.runAllTimers();
  expect(onExpiry).toHaveBeenCalledTimes(1);
  expect(recent.over([]).size).toBe(0);
});
