/** The API server answered, with a failure. Any other error of the client means that no usable answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** The API server's answer is not what its protocol promises. It quotes nothing, since the answer may hold a Secret. */
export class MalformedError extends Error {}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A connection that fails on every address of a host has a code but no message.
  return error.message || String((error as NodeJS.ErrnoException).code ?? error.name);
}
