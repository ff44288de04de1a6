import { execFileSync } from 'node:child_process';
import { isIP } from 'node:net';

/** A self-signed certificate and its key, in PEM. */
export function selfSigned(host: string, days = 2): { cert: string; key: string } {
  const subject = ['-subj', '/CN=test', '-addext', `subjectAltName=${isIP(host) ? 'IP' : 'DNS'}:${host}`];
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', '-'];
  const pem = execFileSync('openssl', ['req', '-x509', '-days', `${days}`, ...newKey, ...subject], {
    stdio: 'pipe',
  }).toString();
  const start = pem.indexOf('-----BEGIN CERTIFICATE');
  return { key: pem.slice(0, start), cert: pem.slice(start) };
}
