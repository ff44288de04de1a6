import { Chart, Duration, Size } from 'cdk8s';
import { MonitoringStack, Platform, Storage } from 'cdk8s-prometheus';
import type { Construct } from 'constructs';

export class MonitoringChart extends Chart {
  constructor(scope: Construct, id: string) {
    super(scope, id);

    // Alerts reach nobody until you add `alertmanager: { receivers }`.
    new MonitoringStack(this, 'stack', {
      // App repos refer to Prometheus by these two.
      name: 'main',
      namespace: 'monitoring',
      // Name yours to have more of its control plane scraped.
      platform: Platform.GENERIC,
      prometheus: { retention: Duration.days(15), storage: Storage.persistent(Size.gibibytes(50)) },
    });
  }
}
