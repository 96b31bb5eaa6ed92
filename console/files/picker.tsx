// The files of a message that is being written. Each is uploaded as soon as it is chosen.
import { MutationObserver } from '@tanstack/react-query';
import { Camera as CameraIcon, Paperclip, X } from 'lucide-react';
import { useRef, useState } from 'react';
import { ApiError, type NewAttachment, type Upload } from '../../client/index.ts';
import { FILE_LIMITS } from '../../core/types/file-limits.ts';
import { MEDIA_TYPES, modalitiesOf } from '../../resources/media-types.ts';
import { useAccount } from '../data/account.ts';
import { useOnline } from '../data/connection.ts';
import { useKept } from '../data/kept.ts';
import { IconButton } from '../ui/controls.tsx';
import { visible } from '../ui/format.ts';
import { Camera } from './camera.tsx';

const ACCEPTED = Object.values(MEDIA_TYPES).flatMap(({ extensions }) => extensions.map((each) => `.${each}`));

const UPLOAD_RETRIES = 3;

interface Picked {
  id: string;
  name: string;
  upload?: Upload;
  refusal?: string;
  isScan?: boolean;
}

/** The files are kept, and go on uploading, while another page is shown. */
export function usePicked(meantFor: string) {
  const { api, cache, onError } = useAccount();
  const kept = useKept<Picked[]>(`files for ${meantFor}`, []);
  const picked = kept.useValue();
  const setPicked = (edit: (all: Picked[]) => Picked[]) => kept.set(edit(kept.get()));
  const change = (id: string, to: Partial<Picked>) =>
    setPicked((all) => all.map((each) => (each.id === id ? { ...each, ...to } : each)));

  async function upload(file: File, place: number): Promise<Upload> {
    if (place >= FILE_LIMITS.perMessage) throw new Error(`A message takes at most ${FILE_LIMITS.perMessage} files`);
    if (file.size > FILE_LIMITS.bytes) throw new Error(`A file may be at most ${FILE_LIMITS.bytes / 2 ** 20} MB`);
    // With no connection, it waits for one.
    return new MutationObserver(cache, {
      mutationFn: () => api.artifacts.upload(file),
      networkMode: 'online',
      retry(failures, error) {
        onError(error);
        return !(error instanceof ApiError) && failures < UPLOAD_RETRIES;
      },
    }).mutate();
  }

  function add(files: File[]): void {
    for (const [index, file] of files.entries()) {
      const id = crypto.randomUUID();
      setPicked((all) => [...all, { id, name: file.name }]);
      upload(file, picked.length + index).then(
        (done) => change(id, { upload: done }),
        (error: Error) =>
          change(id, { refusal: error instanceof TypeError ? 'It could not be sent. Attach it again' : error.message }),
      );
    }
  }

  const attachments = picked.flatMap(({ upload: done, name, isScan }): NewAttachment[] =>
    done ? [{ hash: done.hash, name, modality: isScan ? 'document' : undefined }] : [],
  );
  return {
    picked,
    attachments,
    /** No file is on its way or refused, so none would be left out unnoticed. */
    ready: attachments.length === picked.length,
    add,
    change,
    remove: (id: string) => setPicked((all) => all.filter((each) => each.id !== id)),
    clear: () => kept.set([]),
  };
}
type Files = ReturnType<typeof usePicked>;

export function PickButtons({ files }: { files: Files }) {
  const input = useRef<HTMLInputElement>(null);
  const [shooting, setShooting] = useState(false);
  const online = useOnline();
  return (
    <>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept={ACCEPTED.join()}
        onChange={({ target }) => {
          files.add([...(target.files ?? [])]);
          target.value = '';
        }}
      />
      <IconButton icon={Paperclip} label="Attach files" disabled={!online} onClick={() => input.current?.click()} />
      <IconButton icon={CameraIcon} label="Take a photo" disabled={!online} onClick={() => setShooting(true)} />
      {shooting && <Camera onPhoto={(photo) => files.add([photo])} onClose={() => setShooting(false)} />}
    </>
  );
}

export function PickedFiles({ files }: { files: Files }) {
  const online = useOnline();
  if (files.picked.length === 0) return null;
  return (
    <ul className="files" aria-label="Attachments">
      {files.picked.map(({ id, name, upload, refusal, isScan = false }) => (
        <li key={id} className="file">
          <span className="ellipsis">{visible(name)}</span>
          {!upload && !refusal && <small>{online ? 'Uploading' : 'Waits for a connection'}</small>}
          {refusal && (
            <small className="urgent" role="alert">
              {refusal}
            </small>
          )}
          {upload && modalitiesOf(upload.mediaType)[0] === 'image' && (
            <label className="row tight">
              <input type="checkbox" checked={isScan} onChange={() => files.change(id, { isScan: !isScan })} />
              <small>Read as a scan</small>
            </label>
          )}
          <IconButton icon={X} label={`Remove ${name}`} className="small" onClick={() => files.remove(id)} />
        </li>
      ))}
    </ul>
  );
}
