import { IMAGES } from './images';

/** A Node program that serves one metric on port 9102, and demands the header in $AUTHORIZATION where that is set. */
export const EXPORTER_COMMAND = [
  'node',
  '-e',
  `process.on('SIGTERM', () => process.exit());
  require('http').createServer((request, response) => {
    const wanted = process.env.AUTHORIZATION;
    if (wanted && request.headers.authorization !== wanted) return response.writeHead(401).end();
    response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end('example_answer 42\\n');
  }).listen(9102);`,
];

/** A pod and a Service, both called `name` and labelled `app: name`, with the port `metrics`. */
export function exporter(namespace: string, name: string, authorization = ''): object[] {
  const metadata = { name, namespace, labels: { app: name } };
  const container = {
    name: 'app',
    image: IMAGES.node,
    command: EXPORTER_COMMAND,
    env: [{ name: 'AUTHORIZATION', value: authorization }],
    ports: [{ name: 'metrics', containerPort: 9102 }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const securityContext = { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } };
  const ports = [{ name: 'metrics', port: 9102, targetPort: 'metrics' }];
  return [
    { apiVersion: 'v1', kind: 'Pod', metadata, spec: { securityContext, containers: [container] } },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: { app: name }, ports } },
  ];
}
