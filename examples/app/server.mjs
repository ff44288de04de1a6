// Stands in for a real app: it serves one metric, behind basic auth.
import { Buffer } from 'node:buffer';
import { createServer } from 'node:http';

const { METRICS_USERNAME, METRICS_PASSWORD } = process.env;
const expected = `Basic ${Buffer.from(`${METRICS_USERNAME}:${METRICS_PASSWORD}`).toString('base64')}`;

process.on('SIGTERM', () => process.exit());
createServer((request, response) => {
  if (request.headers.authorization !== expected) return response.writeHead(401).end();
  response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end('shop_orders_total 3\n');
}).listen(9102);
