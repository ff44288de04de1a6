import fc from 'fast-check';
import { isOurSlice, readSlice, sliceManifest } from '../../../lib/controller/kubelet/manifests';
import { type ExistingSlice, planSlices, type SlicePlan } from '../../../lib/controller/kubelet/plan';
import type { KubeletTarget } from '../../../lib/controller/kubelet/targets';
import { madeUpAddress } from '../../e2e/harness/nodes';

const owner = { name: 'kubelet', uid: 'u1' };
const target = (i: number, rest = {}): KubeletTarget => ({
  node: `n${i}`,
  ip: madeUpAddress(i),
  family: 'IPv4',
  port: 10250,
  ...rest,
});
const many = (count: number) => Array.from({ length: count }, (_, i) => target(i));

const plan = (targets: KubeletTarget[], existing: ExistingSlice[] = [], capacity?: number, taken: string[] = []) =>
  planSlices({ service: owner.name, targets, existing, takenNames: new Set(taken), capacity });
const writes = ({ create, update, delete: gone }: SlicePlan) => create.length + update.length + gone.length;

/** Through the manifests, as the writer does it. */
function applied(existing: ExistingSlice[], { create, update, delete: gone }: SlicePlan): ExistingSlice[] {
  const kept = existing.filter(({ name }) => !gone.includes(name) && !update.some((slice) => slice.name === name));
  return [...kept, ...[...create, ...update].map((slice) => readSlice(sliceManifest(slice, owner), owner))];
}

const listing = (slices: ExistingSlice[]) =>
  slices.flatMap(({ family, port, members }) => members.map((member) => ({ ...member, family, port })));
const sorted = (targets: KubeletTarget[]) => [...targets].sort((a, b) => a.node.localeCompare(b.node));

describe('with 1,200 nodes', () => {
  const targets = many(1200);
  const slices = applied([], plan(targets));

  test('each is listed once, and a second pass writes nothing', () => {
    expect(slices.map(({ members }) => members.length)).toEqual([500, 500, 200]);
    expect(sorted(listing(slices))).toEqual(sorted(targets));
    expect(writes(plan(targets, slices))).toBe(0);
  });

  test.each([
    ['added', [...targets, target(1200)]],
    ['removed', targets.slice(1)],
    ['replaced', [...targets.slice(1), target(1200)]],
    ['given a new address', [target(0, { ip: '192.0.2.1' }), ...targets.slice(1)]],
  ])('a node that is %s is one write', (_, changed) => {
    expect(writes(plan(changed, slices))).toBe(1);
  });
});

test('slices are by family and port, and avoid the names of others', () => {
  const targets = [target(0), target(1, { port: 10260 }), target(2, { family: 'IPv6', ip: '2001:db8::2' })];
  expect(plan(targets, [], undefined, ['kubelet-ipv4-10250-0']).create.map(({ name }) => name)).toEqual([
    'kubelet-ipv4-10250-1',
    'kubelet-ipv4-10260-0',
    'kubelet-ipv6-10250-0',
  ]);
});

test.each<[string, (slice: any) => unknown]>([
  ['an endpoint is removed', (slice) => slice.endpoints.pop()],
  ['an endpoint is doubled', (slice) => slice.endpoints.push(slice.endpoints[0])],
  ['an address is added', (slice) => slice.endpoints[0].addresses.push('192.0.2.1')],
  ['an endpoint is marked unready', (slice) => (slice.endpoints[0].conditions.ready = false)],
  ['a reference is lost', (slice) => delete slice.endpoints[0].targetRef],
  ['the endpoints are null', (slice) => (slice.endpoints = null)],
  ['the port is renamed', (slice) => (slice.ports[0].name = 'other')],
  ['the ports are null', (slice) => (slice.ports = null)],
  ['the labels are lost', (slice) => delete slice.metadata.labels],
  ['the owner is lost', (slice) => delete slice.metadata.ownerReferences],
])('a slice is repaired after %s', (_, edit) => {
  const manifest = sliceManifest(plan(many(3)).create[0], owner);
  edit(manifest);
  const edited = [readSlice(manifest, owner)];
  expect(isOurSlice(manifest.metadata!, owner)).toBe(true);
  expect(writes(plan(many(3), edited))).toBeGreaterThan(0);
  expect(sorted(listing(applied(edited, plan(many(3), edited))))).toEqual(many(3));
});

test("a policy engine's label is no edit, so we do not fight over it", () => {
  const manifest = sliceManifest(plan(many(1)).create[0], owner);
  manifest.metadata!.labels!.team = 'platform';
  expect(readSlice(manifest, owner).edited).toBe(false);
});

test.each([
  ['the mirroring controller', 'kubelet-x7k2p', 'kubelet', 'endpointslicemirroring-controller.k8s.io'],
  ['the operator', 'kubelet-x7k2p', 'kubelet', 'prometheus-operator'],
  ['another instance of ours', 'kubelet-b-ipv4-10250-0', 'kubelet-b', 'cdk8s-prometheus'],
])('a slice of %s is not ours', (_, name, service, manager) => {
  const labels = { 'kubernetes.io/service-name': service, 'endpointslice.kubernetes.io/managed-by': manager };
  expect(isOurSlice({ name, labels, ownerReferences: [{ uid: owner.uid } as any] }, owner)).toBe(false);
});

test('through any history, the slices list the targets, and no node moves without need', () => {
  const traits = fc.record({ port: fc.constantFrom(10250, 10260), ip: fc.constantFrom('192.0.2.1', '192.0.2.2') });
  const state = fc.uniqueArray(fc.tuple(fc.nat(12), traits), { selector: ([i]) => i });
  fc.assert(
    fc.property(fc.array(state), (history) => {
      let slices: ExistingSlice[] = [];
      for (const targets of history.map((drawn) => drawn.map(([i, rest]) => target(i, rest)))) {
        const next = applied(slices, plan(targets, slices, 3));
        expect(sorted(listing(next))).toEqual(sorted(targets));
        expect(next.filter(({ members }) => members.length < 1 || members.length > 3)).toEqual([]);
        expect(writes(plan(targets, next, 3))).toBe(0);
        for (const { node, port } of targets) {
          const homeIn = (all: ExistingSlice[]) => all.find(({ members }) => members.some((m) => m.node === node));
          if (homeIn(slices)?.port === port) expect(homeIn(next)?.name).toBe(homeIn(slices)?.name);
        }
        slices = next;
      }
    }),
  );
});
