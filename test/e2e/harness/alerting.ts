import { join } from 'node:path';
import { IMAGES, loadImage } from './images';
import { logs, run } from './kubectl';
import { isSealed, podAddress } from './pods';

export async function loadAlertmanagerImage(): Promise<void> {
  if (!isSealed) return;
  const script = join(__dirname, '../cluster/alertmanager-image');
  const { code, stderr } = await run(script, ['quay.io/prometheus/alertmanager:v0.33.1']);
  if (code !== 0) throw new Error(`Cannot load Alertmanager's image: ${stderr}`);
}

export const loadThanosImage = () => loadImage('quay.io/thanos/thanos:v0.42.4', process.env.THANOS_BIN!, '/bin/thanos');

const WEBHOOK_PROGRAM = `process.on('SIGTERM', () => process.exit());
require('http').createServer(async (request, response) => {
  const body = await require('stream/consumers').json(request);
  const { receiver, externalURL, alerts = [{ labels: {} }] } = body;
  const { url: path, headers: { authorization } } = request;
  for (const { labels } of alerts) console.log(JSON.stringify({ path, authorization, receiver, externalURL, labels, body }));
  response.end('ok');
}).listen(8080);`;

export const WEBHOOK_URL = 'http://webhook:8080';

/** A pod and a Service called `webhook`, which log each alert that they are sent. */
export function webhook(namespace: string): object[] {
  const metadata = { name: 'webhook', namespace, labels: { app: 'webhook' } };
  const container = {
    name: 'app',
    image: IMAGES.node,
    command: ['node', '-e', WEBHOOK_PROGRAM],
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const securityContext = { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } };
  return [
    { apiVersion: 'v1', kind: 'Pod', metadata, spec: { securityContext, containers: [container] } },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: metadata.labels, ports: [{ port: 8080 }] } },
  ];
}

export interface Delivery {
  path: string;
  authorization?: string;
  receiver: string;
  externalURL: string;
  labels: Record<string, string>;
  body: any;
}

/** Each time that the webhook was told of an alert of this name. Messages in other services' formats have none. */
export async function deliveries(namespace: string, alertname?: string): Promise<Delivery[]> {
  const lines = (await logs(namespace, 'webhook', 'app')).split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line)).filter(({ labels }) => labels.alertname === alertname);
}

/** Gets from one Alertmanager pod, or posts the body to it. */
export async function alertmanagerApi(namespace: string, pod: string, path: string, body?: object): Promise<any> {
  const url = `http://${await podAddress(namespace, pod, 9093)}${path}`;
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(url, { ...(body && post), signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error(`${url}: ${response.status} ${await response.text()}`);
  return JSON.parse((await response.text()) || 'null');
}

/** A silence of one hour, from now. */
export function silenceOf(alertname: string): object {
  const [startsAt, endsAt] = [0, 3600_000].map((offset) => new Date(Date.now() + offset).toISOString());
  const matchers = [{ name: 'alertname', value: alertname, isRegex: false }];
  return { matchers, startsAt, endsAt, createdBy: 'test', comment: 'kept' };
}
