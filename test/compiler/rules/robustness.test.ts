import fc from 'fast-check';
import { PROMQL_PIECES, TEMPLATE_PIECES } from './mutations';
import { compileRule, withExpression, withTemplate } from './samples';

const options = { version: '3.14.0', features: 'unknown', enforcedLabel: { name: 'ns', value: 'shop' } } as const;
const MANY = 50_000;
const nest = (open: string, middle: string, close: string, depth = MANY) =>
  open.repeat(depth) + middle + close.repeat(depth);

test.each([
  ['parentheses', nest('(', 'up', ')')],
  ['calls', nest('abs(', 'up', ')')],
  ['aggregations', nest('sum(', 'up', ')')],
  ['signs', nest('-', 'up', '')],
  ['powers', nest('up ^ ', 'up', '')],
  ['durations', `rate(up[${nest('min_of(1, ', '1', ')')}])`],
])('endless %s are refused without overflowing the stack', (_, expr) => {
  expect(compileRule(withExpression(expr), options).problems).toMatchObject([
    { message: expect.stringContaining('nested over 1000 levels') },
  ]);
});

test.each([
  ['a deep expression', withExpression(nest('sum(', 'up', ')', 990))],
  ['a long chain', withExpression(nest('up or ', 'up', ''))],
  ['many comments', withExpression(nest('#\n', 'up', ''))],
  ['a long string', withExpression(`up{a="${'\\n'.repeat(20 * MANY)}"}`)],
  ['nested blocks', withTemplate(nest('{{ if 1 }}', '', '{{ end }}'))],
  ['nested pipelines', withTemplate(`{{ ${nest('(', '1', ')', 9000)} }}`)],
])('%s is accepted', (_, rule) => expect(compileRule(rule, options).problems).toEqual([]));

test('a message is short, whatever the input', () => {
  const long = 'x'.repeat(MANY);
  const rule = { alert: long, expr: `up{ns="${long}"} + ${long}(1)`, annotations: { a: `{{ ${long} }}` } };
  const rules = [rule, withExpression(`up{ns="${long}"}`), withExpression(`up{a=~"(${long}"}`)];
  const problems = rules.flatMap((each) => compileRule(each, options).problems);
  expect(problems.map(({ message }) => message.length < 600)).toEqual([true, true, true, true]);
});

test('any text gives either a rule or an error, and confining a rule twice changes nothing', () => {
  const soup = (pieces: string[]) => fc.array(fc.constantFrom(' ', ...pieces)).map((chosen) => chosen.join(''));
  const text = fc.oneof(fc.string({ unit: 'binary' }), soup(PROMQL_PIECES), soup(TEMPLATE_PIECES));
  const property = fc.property(text, (source) => {
    for (const given of [withExpression(source), withTemplate(source), withTemplate(`{{${source}}}`)]) {
      const { rule, problems } = compileRule(given, options);
      expect(rule === undefined).toBe(problems.some(({ severity }) => severity === 'error'));
      if (rule) expect(compileRule(rule, options).rule).toEqual(rule);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('a large pattern is parsed but never run, so what it matches is left to Prometheus', () => {
  expect(compileRule(withExpression('{a=~"(x{500})?"}'), options).problems).toEqual([]);
  expect(compileRule(withExpression('{a=~"(x{5})?"}'), options).problems).toMatchObject([{ code: 'promql-syntax' }]);
  expect(compileRule(withExpression('{a=~"(x{500}"}'), options).problems).toMatchObject([{ code: 'promql-syntax' }]);
});
