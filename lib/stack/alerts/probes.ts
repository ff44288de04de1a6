import { ROUNDED, type AlertDefinition } from './definition';

export const PROBE_ALERTS: readonly AlertDefinition[] = [
  {
    name: 'ProbeFailing',
    severity: 'critical',
    duration: '5m',
    expression: 'max by (namespace, job, instance) (probe_success) == 0',
    summary: "Try the target yourself. The blackbox exporter's /probe with debug=true shows the step that fails.",
    description: 'The probe of {{ $labels.instance }} in job {{ $labels.job }} fails.',
  },
  {
    name: 'ProbeCertificateExpiring',
    severity: 'warning',
    duration: '15m',
    threshold: [14, 'days'],
    // A probe reports no expiry once the certificate is refused, and the alert should not end just then.
    expression: `(min by (namespace, job, instance) (last_over_time(probe_ssl_earliest_cert_expiry[1h])) - time()) / 86400
      < THRESHOLD`,
    summary: 'Renew the certificate, or find out why its automatic renewal has stopped.',
    description: `A certificate of {{ $labels.instance }} expires in about ${ROUNDED} days.`,
  },
];
