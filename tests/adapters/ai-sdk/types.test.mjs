import { expect, test } from 'vitest';
import { complaints } from '../openai/compile.mjs';

test("the types fit the host's with no cast", () => {
  expect(complaints(new URL('usage.ts', import.meta.url))).toBe('');
});
