import { App, Chart } from 'cdk8s';
import { MonitoringCrds } from 'cdk8s-prometheus';
import { MonitoringChart } from './monitoring';

const app = new App();
// In a chart of their own, since deleting a CRD deletes every team's monitors.
new MonitoringCrds(new Chart(app, 'crds'), 'crds');
new MonitoringChart(app, 'monitoring');
app.synth();
