// Prints values as TypeScript. Only a `Code` becomes code: any other text is quoted.
import { isJsonObject } from '../../formats/json';

/** A name or a call, written by us. */
export class Code {
  constructor(
    public readonly name: string,
    public readonly args?: readonly unknown[],
  ) {}
}

export const code = (name: string): Code => new Code(name);
export const call = (name: string, ...args: unknown[]): Code => new Code(name, args);

const WIDTH = 120;
/**
 * Flux reads `$$` as `$`. It replaces `${NAME}`, `${NAME:=default}`, and a shell's edits such as `${NAME#v}` and
 * `${#NAME}`. A default that holds another variable counts as an edit here.
 */
const FLUX_VARIABLE =
  /\$(?<dollar>\$)|\$\{(?<length>#)?(?<name>[A-Z][A-Z\d_]*)(?::?[=-](?<otherwise>[^{}]*)|(?<edit>[#%/^,:=-](?:[^{}]|\$\{[^{}]*\})*))?\}/g;
/** What else Flux may replace. Names in lower case mostly belong to dashboards and relabelings. */
const OTHER_VARIABLE = /\$\{#?[A-Za-z_]\w*(?=[}:=#%/^,-])/g;
export const hasVariable = (text: string): boolean =>
  [...text.matchAll(FLUX_VARIABLE)].some(({ groups }) => groups!.name);

const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\t': '\\t' };
const escaped = (text: string, special: RegExp): string =>
  text
    .replace(special, '\\$&')
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (one) => ESCAPES[one] ?? `\\u{${one.codePointAt(0)!.toString(16)}}`);
const quoted = (text: string): string => `'${escaped(text, /[\\']/g)}'`;
const inTemplate = (text: string): string =>
  text
    .split('\n')
    .map((line) => escaped(line, /[\\`]|\$(?=\{|$)/g))
    .join('\n');

export class Printer {
  /** The first word of each `Code`, for the imports. */
  public readonly names = new Set<string>();
  /** The environment variables that the program reads, by what stood in the values. */
  public readonly variables = new Map<string, string>();
  /** What Flux may have replaced, and stays text. */
  public readonly unreplaced = new Set<string>();
  /** Whether a `$$` has become `$`. */
  public hasUnescaped = false;

  constructor(private readonly readsVariables: boolean) {}

  /** @param taken The columns that the line has already. */
  public print(value: unknown, indent = '', taken = indent.length): string {
    if (typeof value === 'string') return this.text(value);
    if (value instanceof Code) return this.code(value, indent, taken);
    if (Array.isArray(value))
      return this.list(
        '[',
        value.map((item) => ['', item] as const),
        ']',
        indent,
        taken,
      );
    if (!isJsonObject(value)) return String(value);
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    return this.list(
      '{ ',
      fields.map(([key, field]) => [`${this.key(key)}: `, field] as const),
      ' }',
      indent,
      taken,
    );
  }

  private code({ name, args }: Code, indent: string, taken: number): string {
    this.names.add(/^(?:new )?(\w+)/.exec(name)![1]);
    if (!args) return name;
    const given = [...args];
    while (given.length > 0 && isNothing(given.at(-1))) given.pop();
    const shown: string[] = [];
    for (const arg of given) shown.push(this.print(arg, indent, taken + name.length + shown.join(', ').length + 4));
    return `${name}(${shown.join(', ')})`;
  }

  private list(
    open: string,
    items: readonly (readonly [label: string, value: unknown])[],
    close: string,
    indent: string,
    taken: number,
  ): string {
    if (items.length === 0) return open.trim() + close.trim();
    const inner = `${indent}  `;
    const lines = items.map(([label, item]) => label + this.print(item, inner, inner.length + label.length));
    const oneLine = open + lines.join(', ') + close;
    if (taken + oneLine.length < WIDTH && !oneLine.includes('\n')) return oneLine;
    return `${open.trim()}\n${lines.map((line) => `${inner}${line},\n`).join('')}${indent}${close.trim()}`;
  }

  /** The result of an edit is a variable of its own. */
  private variableFor(name: string, expression: string): string {
    const known = this.variables.get(expression);
    if (known) return known;
    const taken = new Set(this.variables.values());
    let variable = expression === name ? name : `${name}_EDITED`;
    while (expression !== name && taken.has(variable)) variable += '_';
    this.variables.set(expression, variable);
    return variable;
  }

  private key(key: string): string {
    // Written plainly, `__proto__` would set the prototype.
    if (key === '__proto__' || (this.readsVariables && hasVariable(key))) return `[${this.text(key)}]`;
    return /^[A-Za-z_]\w*$/.test(key) ? key : quoted(key);
  }

  private text(text: string): string {
    const pieces: { literal: string; variable?: string }[] = [{ literal: '' }];
    let end = 0;
    const searched = this.readsVariables ? text : '';
    for (const [start] of searched.replace(FLUX_VARIABLE, ' ').matchAll(OTHER_VARIABLE))
      this.unreplaced.add(`${start}}`);
    for (const { 0: whole, groups, index } of searched.matchAll(FLUX_VARIABLE)) {
      const { dollar = '', length = '', name, otherwise, edit = '' } = groups!;
      const last = pieces[pieces.length - 1];
      last.literal += text.slice(end, index) + dollar;
      end = index + whole.length;
      this.hasUnescaped ||= dollar !== '';
      if (!name) continue;
      const variable = this.variableFor(name, length + name + edit);
      last.variable = `variable(${[variable, otherwise ?? []].flat().map(quoted).join(', ')})`;
      pieces.push({ literal: '' });
    }
    pieces[pieces.length - 1].literal += text.slice(end);
    if (pieces.length === 1 && !text.trimEnd().includes('\n')) return quoted(pieces[0].literal);
    return `\`${pieces.map(({ literal, variable }) => inTemplate(literal) + (variable ? `\${${variable}}` : '')).join('')}\``;
  }
}

function isNothing(value: unknown): boolean {
  return value === undefined || (isJsonObject(value) && Object.values(value).every((field) => field === undefined));
}

/** Nothing in place of an empty list or map, so that the prop is left out. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return isNothing(value) || (Array.isArray(value) && value.length === 0) ? undefined : value;
}

/** Lines of comment. No text can end them. */
export function comment(text: string, hanging = ''): string {
  const lines = [''];
  for (const word of escaped(text, /(?!)/g).split(' ')) {
    const last = lines.length - 1;
    if (lines[last].trim() && lines[last].length + word.length + 4 > WIDTH) lines.push(`${hanging}${word} `);
    else lines[last] += `${word} `;
  }
  return lines.map((line) => `${`// ${line}`.trimEnd()}\n`).join('');
}
