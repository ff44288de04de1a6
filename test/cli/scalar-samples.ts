/** YAML values, and what kubectl makes of them. An end-to-end test confirms each with kubectl itself. */
export const SCALAR_SAMPLES: [string, unknown][] = [
  ...['y', 'Y', 'yes', 'Yes', 'on', 'ON', 'True'].map((text): [string, unknown] => [text, true]),
  ...['n', 'no', 'NO', 'off', 'Off', 'false'].map((text): [string, unknown] => [text, false]),
  ...['~', 'null', 'NULL'].map((text): [string, unknown] => [text, null]),
  ...['yEs', 'nULL', '12:30', '1:2:3', '2024-01-02', '2024-01-02T03:04:05Z', '=', '1.2.3', '30s', '0x', '1e', '1e999']
    .concat(['_1', '+', '.', '._5', '.5_', '0o8', '0b2', 'NaN', 'Infinity', '1,000', '0x1p4', '$1', 'a#b'])
    .map((text): [string, unknown] => [text, text]),
  ['0644', 420],
  ['0o755', 493],
  ['-010', -8],
  ['089', 89],
  ['0x1F', 31],
  ['0X1f', 31],
  ['0b101', 5],
  ['1_000', 1000],
  ['+12', 12],
  ['1e3', 1000],
  ['1.10', 1.1],
  ['1.', 1],
  ['.5', 0.5],
  ['-.5', -0.5],
  ['.5_0', 0.5],
  ['"on"', 'on'],
  ["'0755'", '0755'],
  ['!!str 12', '12'],
  ['!!int "12"', 12],
  ['!!binary aGk=', 'hi'],
  ['!custom 12', '12'],
  ['"a"#comment', 'a'],
  ['"\\x41\\u00e9"', 'Aé'],
  ['|\n    on\n    $x', 'on\n$x\n'],
  ['>-\n    a\n    b', 'a b'],
  ['"a\nb"', 'a b'],
  ["'a\n\n b'", 'a\nb'],
  ['[\na,\n"b"\n]', ['a', 'b']],
  ['[a: 1]', [{ a: 1 }]],
  ['{on: a, 010: b, 1.50: c}', { true: 'a', 8: 'b', 1.5: 'c' }],
  ['{a: 1, a: 2}', { a: 2 }],
  [
    '[&b {a: 1, c: 1}, {<<: *b, a: 2}]',
    [
      { a: 1, c: 1 },
      { a: 2, c: 1 },
    ],
  ],
  ['{a: 2, <<: {a: 1}}', { a: 1 }],
  ['{<<: [{a: 1}, {a: 2, b: 2}]}', { a: 1, b: 2 }],
  ['{"<<": 1}', { '<<': 1 }],
];

export const sampleDocument = (text: string) =>
  `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\nspec:\n  value: ${text}\n`;
