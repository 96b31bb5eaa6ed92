import { Camera as CameraIcon } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { Button } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/states.tsx';

const WANTED = { video: { facingMode: 'environment', width: { ideal: 2560 } } };

const PROBLEMS: Record<string, string> = {
  NotAllowedError: 'The browser does not allow this page to use the camera.',
  NotFoundError: 'This device has no camera.',
};

/** The camera is on for as long as this is rendered. */
export function Camera({ onPhoto, onClose }: { onPhoto(photo: File): void; onClose(): void }) {
  const video = useRef<HTMLVideoElement>(null);
  const [ready, setReady] = useState(false);
  const [problem, setProblem] = useState<string>();

  useEffect(() => {
    const opening = navigator.mediaDevices.getUserMedia(WANTED).then(
      (stream) => {
        if (video.current) video.current.srcObject = stream;
        return stream.getTracks();
      },
      (error: Error) => setProblem(PROBLEMS[error.name] ?? 'The camera could not be started.'),
    );
    return () => void opening.then((tracks) => tracks?.map((track) => track.stop()));
  }, []);

  async function take(): Promise<void> {
    if (!video.current) return;
    const canvas = new OffscreenCanvas(video.current.videoWidth, video.current.videoHeight);
    canvas.getContext('2d')?.drawImage(video.current, 0, 0);
    onPhoto(new File([await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.9 })], 'photo.jpg'));
    onClose();
  }

  return (
    <Dialog title="Take a photo" onClose={onClose}>
      {problem ? (
        <Notice tone="warn">{problem}</Notice>
      ) : (
        <video ref={video} className="viewfinder" autoPlay muted playsInline onPlaying={() => setReady(true)} />
      )}
      <div className="row end">
        <Button look="primary" icon={CameraIcon} disabled={!ready} onClick={take}>
          Take it
        </Button>
      </div>
    </Dialog>
  );
}
