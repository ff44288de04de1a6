import { remembered } from '../formats/remembered';
import { matchAt } from './literals';

/** What a regex costs, read from its text in one pass. Compiling it to find out would be the very cost to avoid. */
export interface RegexSize {
  /** About how many instructions RE2 compiles it to: one for each character, with counted repeats written out. */
  readonly instructions: number;
  /** About how many microseconds re2js needs to parse it. */
  readonly parseWork: number;
}

/** A group, or the whole pattern. */
interface Group {
  instructions: number;
  /** The largest product of nested repeat counts in it. */
  repeats: number;
  /** Where its current alternative starts, and the length of its longest earlier one, both counted in operators. */
  branchStart: number;
  longestBranch: number;
}

const QUOTED = /\\Q[^]*?(?:\\E|$)/y;
const ESCAPE = /\\(?:[pP]\{[\w^]{0,40}\}|[pP][^]|x\{[\da-fA-F]*\}|[^]?)/y;
const SET = /\[\^?\]?(?:\[:\^?[a-z]{1,6}:\]|\\[^]|[^\]])*\]?/y;
const OPENER = /\(\?(?:[imsU-]*[:)]|P?<\w*>)/y;
const REPEAT = /\{(?:0|[1-9]\d{0,3})(?:,(?:0|[1-9]\d{0,3})?)?\}/y;
const UNICODE_CLASS = /\\[pP]/g;
const WIDE_RANGE_END = /-(?:\\x\{([\da-fA-F]+)\}|\\?([^\0-\xff]))/gu;
const IGNORES_CASE = /^\(\?[msU]*i/;
const LAST_CASED_CHARACTER = 0x1e943;
/** RE2 refuses more, also as the product of nested counts, and does so before it writes any out. */
const MOST_REPEATS = 1000;

export const measureRegex = remembered((pattern): RegexSize => new Scanner(pattern).scan());

class Scanner {
  private readonly outer: Group[] = [];
  private group: Group = { instructions: 0, repeats: 1, branchStart: 0, longestBranch: 0 };
  /** The item that a repeat would apply to. */
  private lastInstructions = 0;
  private lastRepeats = 1;
  private operators = 0;
  private parseWork = 0;
  private ignoresCase = false;

  constructor(private readonly pattern: string) {}

  scan(): RegexSize {
    const { length } = this.pattern;
    for (let at = 0; at < length;) at += this.read(at);
    while (this.outer.length > 0) this.close();
    this.endBranch();
    const { instructions } = this.group;
    return { instructions, parseWork: Math.ceil(30 + 2 * length + 8 * this.operators + instructions + this.parseWork) };
  }

  /** Returns the length of the item. */
  private read(at: number): number {
    const character = this.pattern[at];
    switch (character) {
      case '\\':
        return this.readEscape(at);
      case '[':
        return this.readSet(matchAt(SET, this.pattern, at));
      case '(':
        return this.open(this.pattern[at + 1] === '?' ? matchAt(OPENER, this.pattern, at) : '');
      case '{':
        return this.readRepeat(matchAt(REPEAT, this.pattern, at));
      case ')':
        this.close();
        return 1;
      case '|':
      case '*':
      case '+':
      case '?':
        this.operators++;
        this.group.instructions++;
        this.lastInstructions++;
        if (character === '|') this.endBranch();
        return 1;
      default:
        if (character === '.' || character === '^' || character === '$') this.operators++;
        this.add(1);
        return 1;
    }
  }

  private readEscape(at: number): number {
    const letter = this.pattern[at + 1];
    if (letter === 'p' || letter === 'P') return this.readSet(matchAt(ESCAPE, this.pattern, at));
    this.operators++;
    if (letter !== 'Q') {
      this.add(1);
      return letter === 'x' ? matchAt(ESCAPE, this.pattern, at).length : 2;
    }
    const quoted = matchAt(QUOTED, this.pattern, at);
    if (quoted !== '\\Q\\E') {
      this.group.instructions += Math.max(0, quoted.length - 5);
      this.add(1);
    }
    return quoted.length;
  }

  /** A class is one instruction, but a Unicode class is a large table, and ignoring case visits each character of a range. */
  private readSet(set: string): number {
    const tables = set.includes('\\') ? (set.match(UNICODE_CLASS)?.length ?? 0) : 0;
    let folded = 0;
    if (this.ignoresCase) {
      for (let range; (range = WIDE_RANGE_END.exec(set));)
        folded += Math.min(range[1] ? parseInt(range[1], 16) : range[2].codePointAt(0)!, LAST_CASED_CHARACTER);
    }
    // At each `[:`, a parser looks for `:]` in all that follows.
    const searched = set.includes('[:') ? (set.split('[:').length - 1) * this.pattern.length : 0;
    this.parseWork += 250 * tables + folded / 12 + searched / 500;
    this.operators++;
    this.add(Math.ceil(set.length / 16 + 50 * tables + folded / 64));
    return set.length;
  }

  private readRepeat(repeat: string): number {
    if (!repeat) {
      this.add(1);
      return 1;
    }
    const least = parseInt(repeat.slice(1));
    const most = repeat.endsWith(',}') ? least || 1 : parseInt(repeat.slice(repeat.indexOf(',') + 1 || 1));
    const { lastInstructions: once } = this;
    const repeats = most === 0 ? 1 : this.lastRepeats * most;
    this.operators++;
    this.group.instructions -= once;
    this.add(repeats > MOST_REPEATS || most < least ? once : once * Math.max(1, most) + most - least, repeats);
    return repeat.length;
  }

  private open(opener: string): number {
    this.operators++;
    this.ignoresCase ||= IGNORES_CASE.test(opener);
    // Flags alone open no group, and a repeat after them applies to what came before.
    if (!opener.endsWith(')')) {
      this.outer.push(this.group);
      this.group = { instructions: 0, repeats: 1, branchStart: this.operators, longestBranch: 0 };
    }
    return opener.length || 1;
  }

  private close(): void {
    if (this.outer.length === 0) return;
    this.endBranch();
    const { instructions, repeats } = this.group;
    this.group = this.outer.pop()!;
    this.add(instructions + 2, repeats);
  }

  private endBranch(): void {
    const { group, operators } = this;
    const length = operators - group.branchStart;
    // A parser takes the start that two alternatives share off both, one item at a time.
    this.parseWork += Math.min(length, group.longestBranch) ** 2 / 20;
    group.longestBranch = Math.max(group.longestBranch, length);
    group.branchStart = operators;
  }

  private add(instructions: number, repeats = 1): void {
    this.lastInstructions = instructions;
    this.lastRepeats = repeats;
    this.group.instructions += instructions;
    if (repeats > this.group.repeats) this.group.repeats = repeats;
  }
}
