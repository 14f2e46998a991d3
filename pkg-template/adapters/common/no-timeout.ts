/** The longest wait that a timer can hold: for a host's own limit, where each tool's should count. */
export const NO_TIMEOUT = 2 ** 31 - 1;
