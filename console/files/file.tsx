// A session's file. It is fetched with the sign-in's token, and kept out of the offline copy.
import { useMutation, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight, Download } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { FileSource } from '../../client/index.ts';
import { MEDIA_TYPES, typeByName } from '../../resources/media-types.ts';
import { useAccount } from '../data/account.ts';
import { IconButton } from '../ui/controls.tsx';
import { visible } from '../ui/format.ts';
import { Failure } from '../ui/states.tsx';

type Shown = Pick<FileSource, 'hash' | 'name' | 'mediaType' | 'start' | 'end' | 'page'>;

/** Browsers do not show TIFF. */
const isPicture = (mediaType: string) => mediaType.startsWith('image/') && mediaType !== 'image/tiff';

/** The address of the file, or of a picture of one page. Like any read, it is tried again when the connection is back. */
function useContent(sessionId: string, hash: string, page: number | undefined, enabled: boolean) {
  const { artifacts } = useAccount().api;
  const { data, error, isPaused } = useQuery({
    queryKey: ['file', sessionId, hash, page],
    queryFn: () => (page ? artifacts.page(sessionId, hash, page) : artifacts.download(sessionId, hash)),
    enabled,
    persister: undefined,
    staleTime: Infinity,
    gcTime: 0,
  });
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = data && URL.createObjectURL(data);
    setUrl(made);
    return () => void (made && URL.revokeObjectURL(made));
  }, [data]);
  return { url, error, isPaused };
}

/** A recording plays the passage from `start` to `end`, and a PDF opens at `page`, if those are given. */
export function SessionFile({ sessionId, file }: { sessionId: string; file: Shown }) {
  const { hash, mediaType, start, end } = file;
  const { api } = useAccount();
  const [turned, setTurned] = useState(0);
  const page = mediaType === 'application/pdf' && file.page ? file.page + turned : undefined;
  const extension = MEDIA_TYPES[mediaType]?.extensions[0];
  const name = file.name ?? `${hash.slice(0, 12)}.${extension}`;
  const isSound = mediaType.startsWith('audio/');
  const { url, error, isPaused } = useContent(sessionId, hash, page, isPicture(mediaType) || isSound || Boolean(page));

  const saving = useMutation({
    gcTime: 0,
    async mutationFn() {
      const href = URL.createObjectURL(await api.artifacts.download(sessionId, hash));
      // The sender chose the name, so it must not choose the program that opens the file too.
      const download = typeByName(name) === mediaType ? name : `${name}.${extension}`;
      Object.assign(document.createElement('a'), { href, download }).click();
      URL.revokeObjectURL(href);
    },
  });

  return (
    <figure className={page ? 'file shown paged' : 'file shown'}>
      {url && !isSound && !page && <img src={url} alt={name} />}
      {url && isSound && (
        // biome-ignore lint/a11y/useMediaCaption: its transcript is the evidence beside it
        <audio controls aria-label={name} src={start === undefined ? url : `${url}#t=${start},${end}`} />
      )}
      <figcaption className="row tight">
        <span className="ellipsis grow">{visible(name)}</span>
        {page && (
          <>
            <IconButton
              icon={ChevronLeft}
              label="Previous page"
              className="small"
              disabled={page === 1}
              onClick={() => setTurned(turned - 1)}
            />
            <small>Page {page}</small>
            <IconButton
              icon={ChevronRight}
              label="Next page"
              className="small"
              disabled={Boolean(error)}
              onClick={() => setTurned(turned + 1)}
            />
          </>
        )}
        <IconButton icon={Download} label={`Download ${name}`} className="small" onClick={() => saving.mutate()} />
      </figcaption>
      {url && page && (
        <a href={url} target="_blank" rel="noreferrer" title="Open it at full size">
          <img src={url} alt={`Page ${page} of ${name}`} />
        </a>
      )}
      {isPaused && <small>This loads when the connection is back.</small>}
      <Failure of={error ?? saving.error} />
    </figure>
  );
}
