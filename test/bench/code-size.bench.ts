// How much one instance's copy of the sidecar adds to the manifests.
import { Testing, Yaml } from 'cdk8s';
import { Prometheus } from '../../lib/workloads/prometheus';

const chart = Testing.chart();
new Prometheus(chart, 'main');
const code = Testing.synth(chart).filter(({ binaryData }) => binaryData);
const kilobytes = Buffer.byteLength(Yaml.stringify(...code)) / 1000;
console.log(`the sidecar's code in the manifests: ${kilobytes.toFixed(0)} kB in ${code.length} ConfigMap(s)`);
