/** Seeded damage to expressions and templates: a few edits each, of characters or of whole tokens. */

export const PROMQL_PIECES =
  String.raw`( ) { } [ ] , : " ' \ # @ . _ - + * / % ^ = == != =~ !~ < >= 0 1 5m 1.5 0x1f 1e3 inf
  and or unless bool by without on ignoring group_left group_right offset atan2 sum topk rate scalar vector time() up
  [5m] [1h:] [1h:1m] {a="b"} {a=~".*"} "text" start() on(job) by(job) group_left() @1 __name__ \d (?i) é`.split(/\s+/);

export const TEMPLATE_PIECES =
  String.raw`{{ }} {{- -}} ( ) | . , $ " ' \ := = - /* */ 1 0x 1.5 nil true if else end range with
  define template break $x $value $labels .Labels printf humanize "text" {{end}} {{else}} {{if$}} {{range.}} {{$x:=1}} é`.split(
    /\s+/,
  );

function seededRandom(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

export function mutations(originals: string[], pieces: string[], count: number, seed: number): string[] {
  const random = seededRandom(seed);
  const pick = <T>(items: T[]) => items[random(items.length)];
  const edit = (text: string) => {
    const parts = text.match(random(3) === 0 ? /[^]/gu : /[\w$]+|\s+|[^]/gu) ?? [''];
    const at = random(parts.length);
    const replacements = [
      '',
      parts[at] + parts[at],
      pick(parts),
      pick(pieces),
      pick(pieces) + parts[at],
      `${parts[at]} ${pick(pieces)} `,
      parts[at].toUpperCase(),
      `${parts[at]}${pick([' ', '\n', '\r', '`'])}`,
    ];
    return parts.map((part, index) => (index === at ? pick(replacements) : part)).join('');
  };
  const known = new Set(originals);
  const made = new Set<string>();
  while (made.size < count) {
    let text = edit(pick(originals));
    while (random(4) === 0) text = edit(text);
    if (!known.has(text)) made.add(text);
  }
  return [...made];
}
