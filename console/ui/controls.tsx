import { Check, Copy, type LucideIcon, Search } from 'lucide-react';
import {
  type ComponentProps,
  createContext,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  use,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { Link } from 'wouter';
import { words } from './format.ts';
import { CONFIRM_KEYS, confirms } from './typing.ts';

/** Within it no form is sent, and only a quiet button works. Unlike `disabled`, it leaves the focus where it is. */
export const Blocked = createContext(false);

const ignore = (event: MouseEvent) => event.preventDefault();

type ButtonProps = ComponentProps<'button'> & { icon?: LucideIcon };

export function Button({
  look,
  icon: Icon,
  hint,
  children,
  ...rest
}: ButtonProps & { look?: 'primary' | 'danger' | 'quiet'; hint?: string }) {
  const blocked = use(Blocked) && look !== 'quiet' && { 'aria-disabled': true, onClick: ignore };
  return (
    <button type="button" className={`button ${look ?? ''}`} aria-keyshortcuts={hint} {...rest} {...blocked}>
      {Icon && <Icon aria-hidden />}
      {children}
      {hint && <span className="hint wide-only" data-key={hint} aria-hidden />}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  className = '',
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className={`button quiet icon ${className}`} aria-label={label} title={label} {...rest}>
      <Icon aria-hidden />
    </button>
  );
}

export function Field({ label, problem, children }: { label: string; problem?: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child
    <label className="field">
      <span>{label}</span>
      {children}
      {problem && <span className="urgent">{problem}</span>}
    </label>
  );
}

/** The empty value is the option `all`. */
export function Filter(props: {
  label: string;
  all: string;
  options: readonly string[] | Record<string, string>;
  value: string | undefined;
  onChange(value: string): void;
}) {
  const { label, all, options, value = '', onChange } = props;
  const named = Array.isArray(options) ? options.map((each) => [each, words(each)]) : Object.entries(options);
  return (
    <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      {[['', all], ...named].map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

const TYPING_PAUSE_MS = 200;

export function SearchBox({
  label,
  value = '',
  beside,
  onChange,
}: {
  label: string;
  value?: string;
  /** It stands beside the page's own search, which `/` leads to. */
  beside?: boolean;
  onChange(value: string): void;
}) {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string>();
  const report = useEffectEvent((text: string) => {
    onChange(text);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const pause = setTimeout(() => report(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(pause);
  }, [typed]);
  useHotkeys('/', () => input.current?.focus(), {
    enabled: !beside,
    useKey: true,
    ignoreModifiers: true,
    preventDefault: true,
  });
  return (
    <div className={beside ? 'search beside' : 'search'}>
      <Search aria-hidden />
      <input
        ref={input}
        type={beside ? 'text' : 'search'}
        maxLength={200}
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      />
    </div>
  );
}

export function Tabs({ label, tabs }: { label: string; tabs: { name: ReactNode; href: string; current: boolean }[] }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ name, href, current }) => (
        <Link key={href} href={href} aria-current={current ? 'page' : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? 'Copied' : `Copy ${label}`}
      className="small"
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    />
  );
}

export function Id({ value, label }: { value: string; label: string }) {
  return (
    <span className="id">
      <code className="ellipsis">{value}</code>
      <CopyButton text={value} label={label} />
    </span>
  );
}

/** A form's text field, or undefined if it is blank. */
export const textIn = (form: FormData, name: string) => `${form.get(name) ?? ''}`.trim() || undefined;

/** Unlike a form's `action`, this keeps what was typed if the request is refused. */
export function Form({ onSend, ...rest }: ComponentProps<'form'> & { onSend(form: FormData): void }) {
  const blocked = use(Blocked);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!blocked) onSend(new FormData(event.currentTarget));
      }}
      {...rest}
    />
  );
}

function sendOnChord(event: KeyboardEvent<HTMLFormElement>): void {
  const sends = confirms(event);
  if (sends || (event.key === 'Enter' && event.target instanceof HTMLInputElement)) event.preventDefault();
  if (sends) event.currentTarget.querySelector<HTMLElement>('[type=submit]')?.click();
}

/** Typing can end in Enter, so that does not send it. */
export function DecisionForm({ children, ...rest }: ComponentProps<typeof Form>) {
  const blocked = use(Blocked);
  return (
    <Form {...rest} onKeyDown={sendOnChord}>
      {children}
      {!blocked && <small className="wide-only">{CONFIRM_KEYS} sends this.</small>}
    </Form>
  );
}

/** As a `ref`, it moves the focus to a control that the user has just asked for. */
export const focusOnMount = (element: HTMLElement | null) => element?.focus();
