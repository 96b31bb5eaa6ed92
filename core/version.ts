/** The package's version. Sessions record it, so that a replay knows whether other rules wrote them. */
export const HARNESS_VERSION = '0.2.0';
