import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadNer } from '../../models/detectors/ner.ts';
import { findByWindows } from '../../models/detectors/ner-windows.ts';
import { findNames, isOrdinaryWord } from '../../privacy/names/index.ts';
import { HOSTILE, marked, RUNS } from './detectors-support.ts';

test.each([
  'Yesterday «Priya Raghunathan» met «John Smith», «Sarah Green» and «Will Turner».',
  "Ask «Siobhán O'Brien», «Jean-Luc McAllister» or «Ana de la Cruz». It is «Peter»'s turn.",
  '«Mark T. Okonkwo» and «J. R. Whitfield» cite «Kowalski», «Agnieszka».',
  '«Łukasz Wiśniewski», «Nguyễn Văn Minh», «Þórdís Jónsdóttir», «Иван Петров», «Omar al-Rashid»',
  'Dear Mrs. «Green», Dr «Zyxwell» and Professor «Stone» will see you.',
  'Hi «Mark», my daughter «Hope» and «Qwenthia» said so.\nRegards,\n«Bill»',
  '«Grace Hopper» and «Rose Baker» met «Jordan Fischer» and «Sofia».',
  'my wife «maria» and «jane doe» wrote _«Ann Lee»_ to «Sarah» Monday',
  'Ship to «MARIA GONZALEZ» today',
  "my name is «tobias lindqvist» and i'm «priya», a friend of mr «okafor» and «sarah connor»",
  '{"firstName":"«Will»","last_name":"«de la Tour»","customer_name":"«Xq Zzyzx»","fullName":"«王伟»"}',
  '{"name":"«Mei Kovacs»","author":"«Chase»","surname":"«brown»"}',
  "WHERE last_name = '«Ng»' OR first_name = '«ZED»'",
  'Ich fliege mit «Tom Becker» und Frau «Koch» nach München, sagte «Jürgen».',
  'Falei com o «João» e com a senhora «Fernanda dos Santos» em Lisboa.',
  'Jag reser med «Astrid Lindqvist» och hennes son «Nils» till Göteborg.',
  'Segundo «Oliveira», o treinador elogiou «Rui Costa».',
  'Я говорил с «Иваном Петровым» и «Ольгой».',
  'Ask «Tom Parkinson» or Mr «O’Hare».',
  'Name: «Thandeka Mbeki»\nStatus: Pending',
])('finds %s', (expected) => {
  const text = expected.replace(/[«»]/g, '');
  expect(marked(text, findNames(text))).toBe(expected);
});

test.each([
  'Will you mark the order? Mark it as Delivered. May I bill you in June? Grant Access. Hope this helps.',
  'You are a helpful Support Agent for Acme Corp. Use Google Drive, Slack, Postgres, Jenkins and JSON Schema.',
  'SELECT MAX(total) AS Total FROM Orders ms LEFT JOIN Customers c ON c.name = ms.name ORDER BY first_name DESC',
  'Call get_user_details, then findUserByName. See Order.Status and /Users/Shared.',
  'Hola. Hass Avocado, Bartlett Pears, Toyota Camry, Grafana Loki, Agent Config',
  'We ship from San Francisco to New York, London, Germany and Austin, TX on Monday, in German or English.',
  'It is at 12 Wilson Street, near Lake Victoria, or 8 Willow Lane.',
  '{"river_name":"rio grande","hotel_name":"Maria Cristina","city":"joao pessoa"}',
  '{"name":"Water Bottle","color":"Ruby","city":"Charlotte","brand":"Wilson","feature":"Wi-Fi","kit":"Repair Kit"}',
  '{"first_name":"string","last_name":"Unknown","full_name":"octo/repo","customer_name":"Delta Foods"}',
  '{"table_name":"orders","tool_name":"refund","file_name":"Report","name":"lookup"}',
  'Mein Flug hatte drei Stunden Verspätung. Habe ich Anspruch auf Entschädigung?',
  'Der Koch hat im Winter kein Zimmer. Bitte schicken Sie die Rechnung an unsere Buchhaltung.',
  'Olá! Meu voo para São Paulo atrasou três horas. Tenho direito a indenização? Obrigado.',
  'Durante a Guerra Fria, a Cruz Vermelha e a Bolsa de Valores saíram do Mato Grosso do Sul.',
  'Mitt flyg från Göteborg var försenat. Hans väska är borta. Ändra bokningen, tack.',
  "We fly from O'Hare to Maui. O'Hare was busy, but Maui is lovely.",
  "My father has Parkinson's. Parkinson's disease is covered, and so is Parkinson.",
  'Two boxes of Earl Grey Tea, please. I like Earl Grey.',
  'The first name is required, and the last name: optional. It took 20 ms Total. I am Happy. Dear Customer,',
])('leaves %s', (text) => {
  expect(marked(text, findNames(text))).toBe(text);
});

test('tells everyday words from the parts of a name', () => {
  expect(['will', 'mark', 'green', 'may', 'van', 'the'].filter((word) => !isOrdinaryWord(word))).toEqual([]);
  expect(['john', 'maria', 'smith', 'okafor', 'constructor-x'].filter(isOrdinaryWord)).toEqual([]);
});

test('offsets are exact after any text', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (before) => {
      const start = before.length + 3;
      expect(findNames(`${before};\n\nPriya Natarajan.`)).toContainEqual({ start, end: start + 15, kind: 'PERSON' });
    }),
    RUNS,
  );
});

test('a name after a long hostile text is still found', () => {
  for (const piece of HOSTILE) {
    const text = `${piece.repeat(30_000 / piece.length)};\n\nPriya Natarajan`;
    expect(findNames(text)).toContainEqual({ start: text.length - 15, end: text.length, kind: 'PERSON' });
  }
});

describe('a NER model', () => {
  /** Each character is a token, and a word that begins with Z is a name. */
  const tagger = {
    tokenize: (word) => [...word.trim()].map((character) => character.codePointAt(0)),
    async score(tokens) {
      expect(tokens.length).toBeLessThanOrEqual(510);
      return tokens.map((token) => (token === 'Z'.codePointAt(0) ? 0.9 : 0));
    },
  };

  test('finds each name once, at its offsets, wherever the windows fall', async () => {
    const part = fc.constantFrom('«Zoë Zhang-Zed»,', '«Z. Zulu»;', 'plain', '🙂', '王伟', 'f'.repeat(300), '\n');
    await fc.assert(
      fc.asyncProperty(fc.array(part, { maxLength: 120, size: 'max' }), async (parts) => {
        const text = parts.join(' ').replace(/[«»]/g, '');
        const found = (await findByWindows(text, tagger)).map(({ start, end }) => `«${text.slice(start, end)}»`);
        expect(found).toEqual(parts.join(' ').match(/«.*?»/g) ?? []);
      }),
      { ...RUNS, numRuns: 50 },
    );
  });

  test('decides about lone surnames, and is overruled about places', () => {
    const text = 'Ask Priya about Kowalski, Zyx and Maui';
    const tagged = ['Zyx', 'Maui'].map((word) => ({
      start: text.indexOf(word),
      end: text.indexOf(word) + word.length,
      kind: 'PERSON',
    }));
    expect(marked(text, findNames(text, tagged))).toBe('Ask «Priya» about Kowalski, «Zyx» and Maui');
  });

  test('needs its peer, and says so', async () => {
    await expect(loadNer('a/b')).rejects.toThrow('npm install @huggingface/transformers');
  });
});
