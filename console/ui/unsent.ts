// Keeps one key from throwing away what has been entered in a dialog or a detail, and not yet sent.
const MARK = 'data-unsent';

/** For an element that holds a change which was not typed into a field, such as a removed argument. */
export const unsentIf = (isChanged: boolean) => ({ [MARK]: isChanged || undefined });

/** The dialog or the detail that this key would close or replace. */
function leftBy({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): Element | null {
  const dialog = document.querySelector('dialog[open]');
  if (dialog) return key === 'Escape' ? dialog : null;
  if (ctrlKey || metaKey || altKey || (target as Element).matches('input, textarea, select')) return null;
  const isOnList = target === document.body || (target as Element).closest('.scroller:has(> .virtual)') !== null;
  const leaves = ['Escape', 'j', 'k'].includes(key) || (isOnList && ['ArrowDown', 'ArrowUp'].includes(key));
  return leaves ? document.getElementById('detail') : null;
}

export function guardUnsentInput(): void {
  addEventListener('input', ({ target }) => {
    const field = target as HTMLInputElement;
    if (field.form) field.toggleAttribute(MARK, field.value !== '');
  });
  function guard(event: KeyboardEvent): void {
    if (event.cancelBubble || event.isComposing || !leftBy(event)?.querySelector(`[${MARK}]`)) return;
    if (confirm('Discard what you have entered here?')) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener('keydown', guard, { capture: true });
}
