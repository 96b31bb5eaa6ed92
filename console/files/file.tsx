// A session's file. It is fetched with the sign-in's token, and kept out of the offline copy.
import { Download } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { FileSource } from '../../client/index.ts';
import { MEDIA_TYPES, typeByName } from '../../resources/media-types.ts';
import { useAccount } from '../data/account.ts';
import { IconButton } from '../ui/controls.tsx';
import { visible } from '../ui/format.ts';

type Shown = Pick<FileSource, 'hash' | 'name' | 'mediaType' | 'start' | 'end'>;

/** Browsers do not show TIFF. */
const isPicture = (mediaType: string) => mediaType.startsWith('image/') && mediaType !== 'image/tiff';

/** A recording plays the passage from `start` to `end`, if those are given. */
export function SessionFile({ sessionId, file }: { sessionId: string; file: Shown }) {
  const { hash, mediaType, start, end } = file;
  const { api } = useAccount();
  const [url, setUrl] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const extension = MEDIA_TYPES[mediaType]?.extensions[0];
  const name = file.name ?? `${hash.slice(0, 12)}.${extension}`;
  const isSound = mediaType.startsWith('audio/');
  const failed = (error: Error) => setProblem(error.message);

  useEffect(() => {
    if (!isPicture(mediaType) && !isSound) return;
    const loading = api.artifacts.download(sessionId, hash).then(URL.createObjectURL);
    loading.then(setUrl, (error: Error) => setProblem(error.message));
    return () => void loading.then(URL.revokeObjectURL, () => {});
  }, [api, sessionId, hash, mediaType, isSound]);

  async function save(): Promise<void> {
    const href = URL.createObjectURL(await api.artifacts.download(sessionId, hash));
    // The sender chose the name, so it must not choose the program that opens the file too.
    const download = typeByName(name) === mediaType ? name : `${name}.${extension}`;
    Object.assign(document.createElement('a'), { href, download }).click();
    URL.revokeObjectURL(href);
  }

  return (
    <figure className="file shown">
      {url && !isSound && <img src={url} alt={name} />}
      {url && isSound && (
        // biome-ignore lint/a11y/useMediaCaption: its transcript is the evidence beside it
        <audio controls aria-label={name} src={start === undefined ? url : `${url}#t=${start},${end}`} />
      )}
      <figcaption className="row tight">
        <span className="ellipsis grow">{visible(name)}</span>
        <IconButton icon={Download} label={`Download ${name}`} className="small" onClick={() => save().catch(failed)} />
      </figcaption>
      {problem && <small className="urgent">{problem}</small>}
    </figure>
  );
}
