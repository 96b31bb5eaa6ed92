// Keeps one key or click from throwing away what has been entered in a dialog or a detail, and not yet sent.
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

/** A field that was emptied once it was sent keeps its mark. */
const holdsUnsent = (within: Element) =>
  [...within.querySelectorAll<HTMLInputElement>(`[${MARK}]`)].some(({ value }) => value !== '');

/** Asks first, if anything would be lost. */
export const mayDiscard = (within: Element | null) =>
  !within || !holdsUnsent(within) || confirm('Discard what you have entered here?');

/** The detail that a click on a link would replace. */
function leftByClick({ target, ctrlKey, metaKey, shiftKey }: MouseEvent): Element | null {
  const link = (target as Element).closest('a[href]:not([target], [download])');
  return link && !(ctrlKey || metaKey || shiftKey) ? document.getElementById('detail') : null;
}

export function guardUnsentInput(): void {
  addEventListener('input', ({ target }) => {
    const field = target as HTMLInputElement;
    if (field.form) field.toggleAttribute(MARK, field.value !== '');
  });
  function guard(event: Event, left: Element | null): void {
    if (event.cancelBubble || mayDiscard(left)) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener('keydown', (event) => guard(event, event.isComposing ? null : leftBy(event)), { capture: true });
  addEventListener('click', (event) => guard(event, leftByClick(event)), { capture: true });
}
