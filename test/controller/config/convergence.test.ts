import { clientOf } from '../../support/fake-api';
import { soon, useFixture } from './fixture';
import { settingsFor } from './objects';
import { randomRun } from './random-run';
import { PodFolders, TestSidecar } from './test-sidecar';

const pod = useFixture();

test.each([1, 2, 3])('a run of changes and faults ends as a fresh start would (seed %d)', async (seed) => {
  const selected = { observe: 'yes' };
  const settings = settingsFor({ namespaceSelector: { matchLabels: selected } });
  await pod.boot([], settings);
  const world = {
    namespaces: ['shop', 'bank', 'mill'],
    selected,
    proxy: pod.proxy,
    put: (object: object) => pod.api.put(object),
    remove: (object: object) => pod.api.remove(object),
    restartSidecar: () => pod.sidecar.stop().then(() => pod.sidecar.start(settings)),
  };
  const jobs = await randomRun(world, seed, 120);

  const fresh = new PodFolders();
  fresh.write('account', { 'ca.crt': '' });
  await new TestSidecar(fresh, clientOf(pod.api.url), {}).initialize(settings);
  const files = fresh.files();
  fresh.remove();
  await soon(() => expect([pod.prometheus.accepted.at(-1), pod.folders.files()]).toEqual([jobs, files]));
  expect(jobs).not.toEqual([]);
});
