import { useInstallation } from '../data/account.ts';
import { Field } from '../ui/controls.tsx';

/** Nothing, unless there is a choice. */
export function AgentField() {
  const installation = useInstallation().data;
  if (!installation || installation.agents.length <= 1) return null;
  return (
    <Field label="Agent">
      <select name="agent" defaultValue={installation.defaultAgent ?? undefined}>
        {installation.agents.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  );
}
