// Tells words from shortcuts, so that text which misses its field does nothing.
const SHORTCUTS = /^[aegjkmnrs/?]$/i;
const PAUSE_MS = 1000;
const ENDS_A_RUN = ['Enter', 'Escape', 'Tab'];

export const CONFIRM_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘+Enter' : 'Ctrl+Enter';

/** Text never holds this chord, so only it may decide something. */
export const confirms = (event: Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'repeat'>) =>
  event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !event.repeat;

/** A run of typing starts in a field, or with a character that is no shortcut. While it lasts, no shortcut is heard. */
export function muteShortcutsWhileTyping(): void {
  let until = 0;
  function hear(event: KeyboardEvent): void {
    const { key = '', target, timeStamp } = event;
    if (ENDS_A_RUN.includes(key)) until = 0;
    if (key.length !== 1 || event.ctrlKey || event.metaKey) return;
    const inField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
    const isShortcut = !inField && SHORTCUTS.test(key);
    const running = timeStamp < until;
    if (isShortcut && running) event.stopPropagation();
    if (running || inField || (!isShortcut && key !== ' ')) until = timeStamp + PAUSE_MS;
  }
  addEventListener('keydown', hear, { capture: true });
  addEventListener('pointerdown', () => {
    until = 0;
  });
}
