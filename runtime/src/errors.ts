/** What went wrong, for programs that handle failures apart. */
export type ErrorCode =
  'usage' | 'not-found' | 'network' | 'html' | 'truncated' | 'corrupt' | 'newer-format' | 'device';

/** A failure that the caller can put right. The message gives the cause and the next step. */
export class TstError extends Error {
  override readonly name = 'TstError';

  constructor(
    message: string,
    readonly code: ErrorCode = 'usage',
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
