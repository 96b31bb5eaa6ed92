// A model's text. HTML in it stays text, an image is only named, and a link shows where it leads.
import { findAndReplace } from 'mdast-util-find-and-replace';
import { createContext, memo, type ReactNode, use } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { CITATION, labelsIn } from '../../grounding/citations.ts';
import { visible } from './format.ts';
import { Text } from './value.tsx';

/** Parsing is not linear in the worst case, so a longer text is shown as it is. */
const MAX_MARKDOWN_CHARS = 20_000;

/** Opens the evidence that has this label. */
export const CiteContext = createContext<((label: string) => void) | null>(null);

export function Citation({ label }: { label: string }) {
  const open = use(CiteContext);
  if (!open) return <span className="citation">{label}</span>;
  return (
    <button type="button" className="citation" aria-label={`Evidence ${label}`} onClick={() => open(label)}>
      {label}
    </button>
  );
}

const citations = () => (tree: Parameters<typeof findAndReplace>[0]) =>
  findAndReplace(
    tree,
    [
      new RegExp(CITATION),
      (citation: string) =>
        labelsIn(citation).map((value) => ({
          type: 'emphasis' as const,
          data: { hName: 'cite' },
          children: [{ type: 'text' as const, value }],
        })),
    ],
    { ignore: 'link' },
  );

/** A character reference such as `&#x202e;` becomes a character only in the parser. */
const references = () => (tree: Parameters<typeof findAndReplace>[0]) => findAndReplace(tree, [/.+/gs, visible]);

const Heading = ({ children }: { children?: ReactNode }) => <p className="heading">{children}</p>;

const COMPONENTS: Components = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  cite: ({ children }) => <Citation label={`${children}`} />,
  img: ({ alt }) => <span className="muted">[image not loaded{alt && `: ${visible(alt)}`}]</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  a({ href = '', children }) {
    if (!/^https?:/i.test(href) || !URL.canParse(href)) return children;
    const url = new URL(href);
    return (
      <a href={url.href} target="_blank" rel="noreferrer nofollow">
        {children}
        {(children !== href || !href.startsWith(url.origin) || href.includes('@')) && ` (${url.host})`}
      </a>
    );
  },
};

const PLUGINS = [remarkGfm, references, citations];

export const Markdown = memo(({ children: text }: { children: string }) => (
  <div className="markdown">
    {text.length > MAX_MARKDOWN_CHARS ? (
      <Text>{text}</Text>
    ) : (
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {visible(text)}
      </ReactMarkdown>
    )}
  </div>
));
