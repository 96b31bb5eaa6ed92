import { expect, test } from 'vitest';
import { sentencesOf } from '../../grounding/citations.ts';

test.each([
  ['Ihr Flug geht am 14. März 2027 [e2].', 'Das ist z. B. Nr. 5 bzw. Ihr 2. Flug.', 'Danke!'],
  ['Abflug: 14. Okt. 2027, ca. 50 € inkl. Steuern.', 'Gut?'],
  ['El Sr. García y la Sra. Ruiz van a, p. ej. Madrid.', '¿Algo más?'],
  ['Az indulás 2027. március 14. reggel.', 'Let je 14. 3. 2027.', 'Ano.'],
  ['Mrs. Lee of Acme Inc. paid approx. $5 on Jan. 5, e.g. by card.', 'It weighs 5 kg.', 'Your seat is 22C.', 'Bye.'],
  ['You have 5.', 'May I help?', 'It is done. [e2]', 'ann_lee_7 is your id.'],
  ['आपकी उड़ान कल है।', 'और कुछ?'],
  ['هل تريد المساعدة؟', 'آپ کی پرواز کل ہے۔', 'شكرا'],
  ['「はい。」と答えました。【e2】', '以上です。'],
])('%s', (...sentences) => {
  expect(sentencesOf(sentences.join(' '))).toEqual(sentences);
});
