import { chromium } from 'playwright-core';
import { needProgram } from '../../scripts/toolchain.mjs';

/** Starts the chromium on the PATH, headless. Playwright turns off its background networking. */
export const launchChromium = (options) =>
  chromium.launch({
    executablePath: needProgram('chromium'),
    args: ['--disable-gpu', '--disable-quic'],
    ...options,
  });
