import { App } from 'cdk8s';
import { WebChart } from './web';

const app = new App();
new WebChart(app, 'web', { namespace: 'default' });
app.synth();
