import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These take long for their size, which is all that Vitest has to go by in a fresh clone. */
const SLOW =
  /\/test\/(console\/browser|cli\/(client|demo|dev)|session\/(crashes|roll-over)|bench\/retail|mcp\/(outages|stdio))\.test\.ts$/;

/** Starts slow files first, so that no core idles at the end. A project's files stay together, to reuse its workers. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const slow = ({ moduleId }: TestSpecification) => Number(SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => a.project.name.localeCompare(b.project.name) || slow(b) - slow(a));
  }
}
