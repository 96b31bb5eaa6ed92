// An audio worklet that hands the microphone's samples over in frames of 20 ms.
registerProcessor(
  'capture',
  class extends AudioWorkletProcessor {
    frame = new Int16Array(sampleRate / 50);
    filled = 0;

    process([[samples = []]]) {
      for (const sample of samples) {
        this.frame[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32_767;
        if (this.filled < this.frame.length) continue;
        this.port.postMessage(this.frame);
        this.filled = 0;
      }
      return true;
    }
  },
);
