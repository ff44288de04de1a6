import { execFileSync } from 'node:child_process';

/** A self-signed certificate and its key, in PEM. */
export function selfSigned(dnsName: string, days = 2): { cert: string; key: string } {
  const subject = ['-subj', '/CN=test', '-addext', `subjectAltName=DNS:${dnsName}`];
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', '-'];
  const pem = execFileSync('openssl', ['req', '-x509', '-days', `${days}`, ...newKey, ...subject], {
    stdio: 'pipe',
  }).toString();
  const start = pem.indexOf('-----BEGIN CERTIFICATE');
  return { key: pem.slice(0, start), cert: pem.slice(start) };
}
