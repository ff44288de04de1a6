/** The first that matches. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /connection refused/,
    'Nothing listens there. Check the port, and that the program binds every address, not 127.0.0.1.',
  ],
  [/HTTP status 401/, "The target wants credentials, or other ones: see the endpoint's authentication."],
  [
    /HTTP status 403/,
    'The target refuses this identity. A kubelet wants `get` on nodes/metrics; most others on the URL /metrics.',
  ],
  [/HTTP status 404/, "The target serves nothing at this path: set the endpoint's `path`."],
  [/HTTP response to HTTPS client/, 'The target speaks plain HTTP: take the scheme https off the endpoint.'],
  [
    /HTTP status 400|malformed HTTP response/,
    'The target may speak HTTPS, or no HTTP at all: check the scheme and the port.',
  ],
  [/HTTP status 5\d\d/, 'The target fails by itself: read its log.'],
  [/x509:|tls:/, "The endpoint's TLS settings need the target's CA, and a `serverName` that its certificate has."],
  [/no such host/, 'The name does not resolve from the Prometheus pod: check its spelling and its namespace.'],
  [
    /deadline exceeded|i\/o timeout|no route to host/,
    'A NetworkPolicy or a firewall is in the way, or the target needs a longer `scrapeTimeout`.',
  ],
  [
    /limit exceeded/,
    "Drop series with `metricRelabelings`, or raise the limit: the monitor's own, or the enforced one.",
  ],
  [/Content-Type/, 'Check the path. For a target that states no known format, set `fallbackScrapeProtocol`.'],
  [
    /while parsing|expected |invalid metric|strconv\./,
    'The answer is not in a metrics format: check the path, then try promtool check metrics.',
  ],
];

export function remedyFor(scrapeError: string): string {
  return (
    REMEDIES.find(([symptom]) => symptom.test(scrapeError))?.[1] ?? 'Fetch that URL from another pod, and compare.'
  );
}
