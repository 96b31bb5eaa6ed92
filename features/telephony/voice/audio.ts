// Mono 16-bit samples: G.711 µ-law, resampling, and WAV files.

const BIAS = 0x84;
const CLIP = 32_635;

export function toMuLaw(sample: number): number {
  const magnitude = Math.min(Math.abs(sample), CLIP) + BIAS;
  const exponent = 24 - Math.clz32(magnitude);
  return ~((sample < 0 ? 0x80 : 0) | (exponent << 4) | ((magnitude >> (exponent + 3)) & 0x0f)) & 0xff;
}

export function fromMuLaw(byte: number): number {
  const magnitude = ((((~byte & 0x0f) << 3) + BIAS) << ((~byte >> 4) & 7)) - BIAS;
  return byte & 0x80 ? magnitude : -magnitude;
}

export function encodeMuLaw(samples: Int16Array): Buffer {
  const bytes = Buffer.allocUnsafe(samples.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = toMuLaw(samples[index] as number);
  return bytes;
}

export function decodeMuLaw(bytes: Uint8Array): Int16Array {
  const samples = new Int16Array(bytes.length);
  for (let index = 0; index < bytes.length; index++) samples[index] = fromMuLaw(bytes[index] as number);
  return samples;
}

export const encodePcm = ({ buffer, byteOffset, byteLength }: Int16Array) =>
  Buffer.from(buffer, byteOffset, byteLength);
export const decodePcm = (bytes: Uint8Array) => new Int16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1);

export const joined = (chunks: Int16Array[]) => decodePcm(Buffer.concat(chunks.map(encodePcm)));

/** On each side of a sample, at the lower of the two rates. */
const ZERO_CROSSINGS = 4;

/** A windowed sinc, which keeps what the new rate cannot hold from folding back as noise. */
function kernelOf(fraction: number, reach: number, cutoff: number): Float32Array {
  const weights = Float32Array.from({ length: 2 * reach }, (_, tap) => {
    const angle = Math.PI * (tap - reach + 1 - fraction);
    return (angle === 0 ? cutoff : Math.sin(angle * cutoff) / angle) * (1 + Math.cos(angle / reach));
  });
  const sum = weights.reduce((total, weight) => total + weight);
  return weights.map((weight) => weight / sum);
}

function filtered(input: Int16Array, first: number, kernel: Float32Array): number {
  let sum = 0;
  for (let tap = 0; tap < kernel.length; tap++) sum += (kernel[tap] as number) * (input[first + tap] as number);
  return Math.max(-32_768, Math.min(32_767, sum));
}

/** Converts one stream, chunk by chunk. Its last half millisecond stays behind. */
export function resampler(from: number, to: number): (chunk: Int16Array) => Int16Array {
  if (from === to) return (chunk) => chunk;
  const cutoff = Math.min(1, to / from);
  const reach = Math.ceil(ZERO_CROSSINGS / cutoff);
  const kernels = new Map<number, Float32Array>();
  let [phase, kernel] = [0, kernelOf(0, reach, cutoff)];
  let held = new Int16Array(reach - 1);
  // In `to`ths of a sample, from the start of `held`.
  let position = 0;
  return (chunk) => {
    const input = joined([held, chunk]);
    const output = new Int16Array(Math.max(0, Math.ceil(((input.length - 2 * reach + 1) * to - position) / from)));
    for (let index = 0; index < output.length; index++, position += from) {
      if (position % to !== phase) {
        phase = position % to;
        kernel = kernels.get(phase) ?? kernelOf(phase / to, reach, cutoff);
        kernels.set(phase, kernel);
      }
      output[index] = filtered(input, (position - phase) / to, kernel);
    }
    held = input.slice(Math.floor(position / to));
    position %= to;
    return output;
  };
}

const FORMATS = { pcm: { tag: 1, bytes: 2 }, muLaw: { tag: 7, bytes: 1 } };

export function wavOf(data: Buffer, format: keyof typeof FORMATS, rate: number, channels = 1): Buffer {
  const { tag, bytes } = FORMATS[format];
  const header = Buffer.from(`RIFF....WAVEfmt ${'.'.repeat(20)}data....`);
  header.writeUInt32LE(36 + data.length, 4);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(tag, 20);
  header.writeUInt16LE(channels, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * channels * bytes, 28);
  header.writeUInt16LE(channels * bytes, 32);
  header.writeUInt16LE(8 * bytes, 34);
  header.writeUInt32LE(data.length, 40);
  return Buffer.concat([header, data]);
}
