/** `describe` where every named environment variable is set. Elsewhere it skips, and says so. */
export function describeGiven(variables: string | string[], title: string, body: () => void): void {
  const missing = [variables].flat().filter((variable) => !process.env[variable]);
  if (missing.length === 0) return describe(title, body);
  process.stderr.write(`SKIPPED: ${title}: set ${missing.join(' and ')} to run it\n`);
  // The body may use the variables as soon as it is called.
  test.skip(title, () => undefined);
}

/** `describe` on the sealed cluster only: for made-up nodes, real hosts' names, and faults in the control plane. */
export function describeSealed(title: string, body: () => void): void {
  if (process.env.E2E_CLUSTER === 'sealed') return describe(title, body);
  process.stderr.write(`SKIPPED: ${title}: it runs on the sealed cluster only\n`);
  test.skip(title, () => undefined);
}
