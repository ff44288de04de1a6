const { App, Chart, Duration, Size } = require('cdk8s');
const { MonitoringStack, Platform, Storage } = require('cdk8s-prometheus');

const app = new App();
new MonitoringStack(new Chart(app, 'monitoring'), 'stack', {
  platform: Platform.GENERIC,
  prometheus: { retention: Duration.days(15), storage: Storage.persistent(Size.gibibytes(50)) },
  alerts: { TargetDown: { duration: Duration.minutes(5) } },
});
app.synth();
