// The build puts this between the validator and its string formats. Their Unicode patterns take
// longer to build than the engine takes to load, and few schemas have a `format`.

import type * as Formats from 'typebox/format';

/** The bundler turns `require` into a call that runs the module on first use. */
const formats = (): typeof Formats => require('typebox/format');

export const Format: Pick<typeof Formats, 'Has' | 'Get' | 'Test'> = {
  Has: (format) => formats().Has(format),
  Get: (format) => formats().Get(format),
  Test: (format, value) => formats().Test(format, value),
};
