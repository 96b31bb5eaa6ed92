// What the timeline and the transcript make of a script with very many calls.
import { expect, test } from 'vitest';
import { render } from '../../cli/text.ts';
import { createTranscript } from '../../cli/views/transcript.ts';
import { placeSteps } from '../../console/sessions/axis.ts';
import { foldText, nested } from '../../console/sessions/nesting.ts';
import { stepsOf } from '../../console/sessions/steps.ts';

const events = [];
function add(type: string, data: object) {
  const at = new Date(events.length / 10).toISOString();
  return events.push({ seq: events.length + 1, type, at, source: 'rule', data, codes: data, excerpt: null });
}
const script = { callId: 'call_0_0', tool: 'run_script', label: 'e2' };
add('agent.tool_called', { ...script, args: { code: 'first()\nsecond()' } });
for (let wave = 0; wave < 625; wave++) {
  const seq = add('agent.script_advanced', { callId: script.callId });
  const calls = Array.from({ length: 16 }, (_, index) => ({ callId: `call_${seq}_${index}`, tool: 'look' }));
  for (const call of calls) add('agent.tool_called', { ...call, args: {} });
  for (const call of calls) add('agent.tool_returned', { ...call, ok: wave > 0, text: 'Seen' });
}
add('agent.tool_returned', { ...script, ok: true, text: 'Done' });

test('the timeline has one row for the script, and one that opens its calls', () => {
  const steps = placeSteps(stepsOf(events), events, true);
  const [first, fold, ...rest] = nested(steps, () => false);
  expect([first.title, foldText(fold), rest]).toEqual(['run_script', '10,000 × look', []]);
  expect(nested(steps, () => true)).toHaveLength(10_002);
});

test('the transcript has the code, and counts the calls', () => {
  const printed = [];
  const show = createTranscript((text) => printed.push(render(text)));
  for (const event of events) show(event);
  expect(printed.join('').trimEnd().split('\n')).toEqual([
    '  → run_script',
    '    │ first()',
    '    │ second()',
    '    ↳ 16 × look failed, 9,984 × look',
    '  ← [e2] Done',
  ]);
});
