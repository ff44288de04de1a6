export function quantile(values: readonly number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export function spread(milliseconds: readonly number[]): string {
  const at = (share: number) => `${quantile(milliseconds, share).toFixed(0)} ms`;
  return `median ${at(0.5)}, p95 ${at(0.95)}, slowest ${at(1)}`;
}
