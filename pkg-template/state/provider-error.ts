// What the AI SDK's providers say of a failed request. Anything at all may have been thrown.

type ProviderError = { isRetryable?: boolean; responseHeaders?: Record<string, string> };

export function isRetryable(error: unknown): boolean {
  return read(error, ({ isRetryable }) => isRetryable) === true;
}

/** The milliseconds that a provider asks for before another try, if it names any. */
export function retryAfter(error: unknown): number | undefined {
  return read(error, ({ responseHeaders: headers }) => {
    const after = headers?.['retry-after'] ?? '';
    const waits = [
      Number.parseFloat(headers?.['retry-after-ms'] ?? ''),
      Number.parseFloat(after) * 1000,
      Math.max(0, Date.parse(after) - Date.now()),
    ];
    return waits.find((wait) => wait >= 0);
  });
}

function read<T>(error: unknown, field: (error: ProviderError) => T): T | undefined {
  try {
    return field(error as ProviderError);
  } catch {
    return undefined;
  }
}
