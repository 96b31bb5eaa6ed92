import { findProgram } from '../../features/guests/adapters/mounts.ts';

/** CI installs bubblewrap. Where it is installed and does not work, the tests fail. */
export const canConfine = (await findProgram('bwrap', process.env.PATH)) !== undefined;
if (!canConfine) process.stderr.write('The tests of confined guests are skipped. Install bubblewrap, on Linux.\n');
