const MOST_ANSWERS = 2000;
const LONGEST_TEXT = 2000;

/** A pure function of a text, which keeps its recent answers. The texts may be tenants', so the memory is bounded. */
export function remembered<T>(compute: (text: string) => T): (text: string) => T {
  const answers = new Map<string, T>();
  return (text) => {
    const known = answers.get(text);
    if (known !== undefined || answers.has(text)) return known as T;
    const answer = compute(text);
    if (answers.size >= MOST_ANSWERS) answers.clear();
    if (text.length <= LONGEST_TEXT) answers.set(text, answer);
    return answer;
  };
}
