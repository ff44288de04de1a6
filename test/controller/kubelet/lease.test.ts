import { Election } from '../../../lib/controller/kubelet/lease';
import { ApiError } from '../../../lib/kube';

let stored: any;
let leaders: Set<string>;
let mostLeaders: number;
const cutOff = new Set<string>();
const elections: Election[] = [];

/** A pod whose API server holds one Lease, and refuses a write from a stale read. */
function pod(identity: string) {
  const reach = () => {
    if (cutOff.has(identity)) throw new Error('timed out');
  };
  const client: any = {
    get: async () => (reach(), stored),
    update: async (_: unknown, lease: any) => {
      reach();
      const version = stored?.metadata.resourceVersion;
      if (lease.metadata.resourceVersion !== version) throw new ApiError(409, 'conflict');
      return (stored = { ...lease, metadata: { ...lease.metadata, resourceVersion: `${Number(version ?? 0) + 1}` } });
    },
  };
  const onChange = (leading: boolean) => {
    leaders[leading ? 'add' : 'delete'](identity);
    mostLeaders = Math.max(mostLeaders, leaders.size);
  };
  const options = {
    namespace: 'ns',
    name: 'kubelet',
    identity,
    ownerReferences: [],
    onChange,
    onError: () => undefined,
  };
  elections.push(new Election(client, options));
  return elections.at(-1)!;
}

async function leadersAfter(seconds: number) {
  await jest.advanceTimersByTimeAsync(seconds * 1000);
  return [...leaders];
}

beforeEach(() => {
  jest.useFakeTimers();
  [stored, leaders, mostLeaders] = [undefined, new Set(), 0];
  cutOff.clear();
});

afterEach(async () => {
  await Promise.all(elections.splice(0).map((election) => election.stop()));
  jest.useRealTimers();
  expect(mostLeaders).toBe(1);
});

test('of pods that start together one leads, and keeps the lead', async () => {
  ['a', 'b', 'c'].forEach(pod);
  expect(await leadersAfter(300)).toEqual(['a']);
  expect(stored.spec.leaseTransitions).toBe(0);
});

test('a leader that is cut off stands down before another takes over', async () => {
  ['a', 'b'].forEach(pod);
  await leadersAfter(10);
  cutOff.add('a');
  expect(await leadersAfter(22)).toEqual(['b']);
  cutOff.clear();
  expect(await leadersAfter(60)).toEqual(['b']);
});

test('a short outage changes nothing', async () => {
  ['a', 'b'].forEach(pod);
  await leadersAfter(1);
  cutOff.add('a');
  expect(await leadersAfter(6)).toEqual(['a']);
  cutOff.clear();
  expect(await leadersAfter(30)).toEqual(['a']);
});

test('a leader that stops hands over without the wait', async () => {
  const [first] = ['a', 'b'].map(pod);
  await leadersAfter(10);
  await first.stop();
  expect(await leadersAfter(3)).toEqual(['b']);
});

test('a restarted holder resumes at once', async () => {
  stored = { metadata: { resourceVersion: '7' }, spec: { holderIdentity: 'a', leaseDurationSeconds: 15 } };
  ['b', 'a'].forEach(pod);
  expect(await leadersAfter(0.1)).toEqual(['a']);
});

test("a dead holder's clock plays no part", async () => {
  const spec = { holderIdentity: 'gone', leaseDurationSeconds: 15, renewTime: '2999-01-01T00:00:00.000000Z' };
  stored = { metadata: { resourceVersion: '7' }, spec };
  pod('a');
  expect(await leadersAfter(14)).toEqual([]);
  expect(await leadersAfter(5)).toEqual(['a']);
});
