// Each workaround in lib/cdk8s rests on one of these. Where one fails, cdk8s has changed: review that workaround.
import { ApiObject, App, Chart, type IResolver, Lazy, Testing, Yaml, YamlOutputType } from 'cdk8s';
import * as plus from 'cdk8s-plus-28';
import { readdirSync } from 'node:fs';
import { KubeObject } from '../../lib/cdk8s/objects';

const configMap = (chart: Chart, data = {}) => new ApiObject(chart, 'a', { apiVersion: 'v1', kind: 'ConfigMap', data });

test('the root is validated before any object is collected, and again for each chart', () => {
  const app = Testing.app();
  const [first] = ['a', 'b'].map((id) => new Chart(app, id));
  const validate = jest.fn(() => (first.node.tryFindChild('a') ?? configMap(first)) && []);
  app.node.addValidation({ validate });
  expect(app.synthYaml()).toContain('ConfigMap');
  expect(validate).toHaveBeenCalledTimes(3);
});

test.each(Object.values(YamlOutputType).filter((type) => typeof type === 'number'))(
  'output of type %s starts from app.charts',
  (yamlOutputType) => {
    const app = Testing.app({ yamlOutputType });
    configMap(new Chart(app, 'a'));
    Object.defineProperty(app, 'charts', { value: [] });
    app.synth();
    expect([readdirSync(app.outdir), app.synthYaml()]).toEqual([[], '']);
  },
);

test('a string that others read as a number is written bare', () => {
  expect(Yaml.stringify({ mode: '0o755' })).toBe('mode: 0o755\n');
});

test("a chart's namespace is put on cluster-scoped objects too", () => {
  const chart = new Chart(new App(), 'a', { namespace: 'shop' });
  expect(new ApiObject(chart, 'a', { apiVersion: 'v1', kind: 'Namespace' }).toJson().metadata.namespace).toBe('shop');
});

test('instanceof is true of every ApiObject, whatever its class', () => {
  class Other extends ApiObject {}
  expect(configMap(Testing.chart())).toBeInstanceOf(Other);
});

test('rendering a workload of cdk8s-plus changes it', () => {
  const object = ApiObject.of(
    new plus.Deployment(Testing.chart(), 'a', { containers: [{ image: 'a' }], spread: true }),
  );
  expect(object.toJson()).not.toEqual(object.toJson());
});

test("cdk8s-plus's mapping of a struct reads each of its fields", () => {
  const read = new Set<unknown>();
  (plus.k8s as any).toJson_Toleration(new Proxy({}, { get: (_, field) => void read.add(field) }));
  expect([...read].sort()).toEqual(['effect', 'key', 'operator', 'tolerationSeconds', 'value']);
});

describe('our one-pass rendering', () => {
  const lazy = (value: unknown) => Lazy.any({ produce: () => value });
  const upperCase: IResolver = {
    resolve: (context) => context.value === 'text' && context.replaceValue('TEXT'),
  };
  const rendered = (Type: typeof ApiObject, spec: unknown, resolvers: IResolver[] = []) => {
    const props = { spec, kind: 'A', data: null, apiVersion: 'v1', metadata: { labels: { b: 'b', a: lazy('a') } } };
    try {
      return JSON.stringify(new Type(new Chart(new App({ resolvers }), 'chart'), 'a', props).toJson());
    } catch (error) {
      return `${error}`;
    }
  };

  test.each<[string, unknown]>([
    ['plain data', { z: [{ b: 1, a: null }, null, undefined], 2: false, a: { empty: {}, list: [], text: '' } }],
    ['a Lazy in a Lazy', { a: lazy({ z: lazy([lazy(1)]), none: lazy(undefined), b: 0 }) }],
    ['a Lazy that throws', Lazy.any({ produce: () => JSON.parse('{') })],
    ['a token', { a: { resolve: () => 'resolved' } }],
    ['an IntOrString', { a: plus.k8s.IntOrString.fromNumber(1) }],
    ['an instance of a class', { a: new Date(0) }],
    ['a key named constructor', { constructor: 'a' }],
    ['a map without a prototype', Object.create(null)],
  ])('gives what cdk8s gives for %s', (_, spec) => expect(rendered(KubeObject, spec)).toBe(rendered(ApiObject, spec)));

  test("leaves an app's own resolvers in force", () => {
    expect(rendered(KubeObject, { a: 'text' }, [upperCase])).toContain('{"a":"TEXT"}');
  });

  test('follows CDK8S_DISABLE_SORT', () => {
    const environment = jest.replaceProperty(process, 'env', { ...process.env, CDK8S_DISABLE_SORT: '1' });
    const unsorted = rendered(KubeObject, { b: 1, a: 2 });
    environment.restore();
    expect(unsorted).toContain('{"b":1,"a":2}');
  });
});
