import { App, Chart } from 'cdk8s';
import { apply } from './kubectl';

/** The YAML of an app with one chart. */
export function synthYaml(namespace: string, build: (chart: Chart) => void): string {
  const app = new App();
  build(new Chart(app, 'chart', { namespace }));
  return app.synthYaml();
}

/** Synthesizes one chart, and applies it as a user would. */
export function deploy(namespace: string, build: (chart: Chart) => void): Promise<string> {
  return apply(synthYaml(namespace, build));
}
