/** Where users reach a UI. */
export interface Address {
  readonly url: string;
  readonly host: string;
  /** `/`, or a path with no slash at its end. */
  readonly path: string;
  readonly https: boolean;
}

const HOST_NAME = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const PLAIN_PATH = /^(\/[\w.~-]+)*$/;

/** Splits a URL, or says what is wrong with it. */
export function parseAddress(text: string): Address | string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url === undefined || !['http:', 'https:'].includes(url.protocol)) {
    return `${JSON.stringify(text)} is no http or https URL; write it like https://prometheus.example.com`;
  }
  if (url.username || url.password) return `the URL of ${url.host} holds credentials; remove them`;
  if (url.search || url.hash) return `"${text}" has a query or a fragment; give only a host and a path`;
  if (!HOST_NAME.test(url.hostname) || /^[\d.]+$/.test(url.hostname)) {
    return `"${url.hostname}" is no DNS name; routing is by host name, so give one, with no wildcard`;
  }
  const path = url.pathname.replace(/\/+$/, '');
  if (!PLAIN_PATH.test(path)) return `the path "${url.pathname}" may hold only letters, digits and . _ ~ -`;
  return { url: url.origin + path, host: url.hostname, path: path || '/', https: url.protocol === 'https:' };
}
