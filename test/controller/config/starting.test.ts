import { setTimeout as sleep } from 'node:timers/promises';
import { close } from '../../support/servers';
import { soon, useFixture } from './fixture';
import { rule, settingsFor } from './objects';

const pod = useFixture({ untriedGraceMs: 3_600_000, provenGraceMs: 1000 });
const ruleFiles = () => pod.folders.config().rule_files;

test('a Prometheus that exits after replaying its WAL is not left to replay it for nothing again', async () => {
  pod.prometheus.ready = false;
  pod.api.put(rule('shop', 'alerts'));
  await pod.sidecar.initialize(settingsFor());
  pod.sidecar.start(settingsFor());
  await soon(() => expect(pod.sidecar.metric('config_objects{kind="PrometheusRule"}')).toBe(1));
  await sleep(100);
  expect(ruleFiles()).toHaveLength(1);
  await close(pod.prometheus.server);
  await soon(() => expect(ruleFiles()).toBeUndefined());
});

test('files that Prometheus once accepted are withdrawn too, where it stays down for long', async () => {
  await pod.boot([rule('shop', 'alerts')]);
  expect(ruleFiles()).toHaveLength(1);
  await close(pod.prometheus.server);
  await soon(() => expect(ruleFiles()).toBeUndefined());
});
