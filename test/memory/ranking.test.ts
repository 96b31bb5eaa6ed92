import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Memory } from '../../memory/engine.ts';
import { rank } from '../../memory/ranking.ts';
import { ScopeIndex } from '../../memory/scope-index.ts';

type Given = string | Partial<Memory>;

function contentOf(given: Given, position: number): string {
  const fields = typeof given === 'string' ? { text: given } : given;
  const writtenAt = '2026-01-01T00:00:00Z';
  return JSON.stringify({ id: `${position}`, kind: 'fact', class: 'working', position, writtenAt, ...fields });
}

function indexOf(memories: Given[]): ScopeIndex {
  const index = new ScopeIndex();
  for (const [position, given] of memories.entries()) index.set(`${position}`, contentOf(given, position));
  return index;
}

const ask = (index: ScopeIndex, query: string) => rank([index], { query, planes: 'all', limit: 10 });
const found = (memories: Given[], query: string) => ask(indexOf(memories), query).map(({ id }) => Number(id));

const LANGUAGES = [
  ['She bought two freezers', 'Who buys a freezer?'],
  ['To be or not to be', 'not to be'],
  ['La crème brûlée coûte huit euros', 'CREME BRULEE'],
  ['Die Straße ist gesperrt', 'strasse'],
  ['Возврат товара занимает неделю', 'сроки возврата товаров'],
  ['Η παράδοση γίνεται αύριο', 'ΠΑΡΑΔΟΣΗ'],
  ['退款需要三个工作日', '退款要多久？'],
  ['東京の倉庫は日曜日に閉まります', '倉庫はいつ'],
  ['배송은 이틀 걸립니다', '배송 기간'],
  ['يتم الشَّحن خلال يومين', 'شحن'],
  ['धनवापसी में सात दिन लगते हैं', 'धनवापसी'],
  ['การจัดส่งใช้เวลาสองวัน', 'จัดส่ง'],
  ['型番はＸＫ９００です', 'xk900'],
  ['Die Rechnungen werden am Monatsende verschickt', 'Rechnung'],
  ['Die Lieferadresse ist das Lager in Bremen', 'Where are the Lieferadressen?'],
  ['Die Mahnungen kommen freitags', 'Mahnung'],
  ['Les colis sont envoyés par avion', 'envoyer'],
  ['Las devoluciones tardan una semana', 'devolución'],
  ['La cuenta se puede cancelar por teléfono', '¿Dónde está mi cuenta?'],
  ['Le spedizioni partono dal magazzino', 'spedizione'],
  ['As entregas são feitas pela manhã', 'entregar'],
  ['De bestellingen worden op maandag verwerkt', 'bestelling'],
  ['Fakturorna skickas i slutet av månaden', 'faktura'],
  ['Siparişler her gün için hazırlanır', 'sipariş'],
  ['Ціни на квитки вже змінилися, але не для всіх', 'ціна'],
  ['किताबें सोमवार को आती हैं', 'किताब'],
  ['Le thé est dans le placard', 'thé'],
  ['这只小猫很可爱', '猫'],
];

test.each(LANGUAGES.map(([, query], place) => [query, place] as const))('recalls by %s', (query, place) => {
  expect(
    found(
      LANGUAGES.map(([text]) => text),
      query,
    )[0],
  ).toBe(place);
});

test.each(['What is the weather like today?', 'Is it on the?', '?!', 'constructor __proto__'])(
  'finds nothing for %s',
  (query) => expect(found(['The depot is closed today', 'We like it on the shelf'], query)).toEqual([]),
);

test.each([
  'Wie ist das Wetter?',
  'Quel est le temps dans les Alpes ?',
  '¿Cuál es el clima en la sierra?',
  'Какая погода на улице и в горах?',
  '今天的天气是什么？',
  '天気はどうですか',
])('stop words alone find nothing for %s', (query) => {
  const memories = [...LANGUAGES.map(([text]) => text), 'Склад на севере и в центре', '仓库的地址是三天前改的'];
  expect(found(memories, query)).toEqual([]);
});

test("one language's stop word is another's content word", () => {
  const memories = [
    'The die is worn, and the man in the hat says so',
    'War memorial opening hours',
    'The car is a gift for my son',
    'Die Ware war nicht im Lager',
    'Das Kind ist in Not und hat die Nummer',
    'Son colis est dans la voiture, car il pleut',
  ];
  const best = ['die', 'Which hat?', 'war', 'Where is the son?', 'Wer ist das Kind mit der Ware?', 'Wo war die Post?'];
  expect(best.map((query) => found(memories, query).sort())).toEqual([[0], [0], [1], [2], [3, 4], []]);
  expect(found(memories, 'Ist sie denn in Not?')).toEqual([4]);
});

test('a word counts once, though it matches both as written and by its stem', () => {
  const [first, second] = ask(indexOf(['Der Tarif ist neu', 'The Tarif is neu']), 'Tarif');
  expect(first.score).toBe(second.score);
});

test('an answer is found by the question before it, and says so', () => {
  const index = indexOf([
    { text: 'Which instrument do you play?', thread: 'a', speaker: 'Ben' },
    { text: 'The cello, since school.', thread: 'a', speaker: 'Ada' },
    { text: 'Hello Ada', thread: 'b', speaker: 'Ben' },
  ]);
  expect(ask(index, 'What instrument does Ada play?').map(({ id, why }) => [id, why])).toEqual([
    ['1', 'its neighbours match instrument, play; the query names its speaker'],
    ['0', 'matches instrument, play'],
  ]);
});

test('a date in the query matches one in any usual form', () => {
  const visits = ['2025-03-08T10:00:00Z', '1:56 pm on 9 March, 2025', 'Apr 8th 2025'].map((at) => ({
    text: 'Audit',
    at,
  }));
  const best = (query: string) => found(visits, query)[0];
  expect(['audit on March 8', 'audit on 9.3.2025', 'audit in April'].map(best)).toEqual([0, 1, 2]);
});

test('procedures are told apart by how their tasks are phrased, and each is shown once', () => {
  const procedure = (text: string, ...tasks: string[]) => ({ kind: 'procedure' as const, text, tasks });
  const known = [
    procedure('q1', 'Who ships order 17?'),
    procedure('q2', 'When does order 12 ship?'),
    procedure('q2', 'order'),
  ];
  expect(found(known, 'Who ships order 99?')).toEqual([0, 1]);
  expect(found(known, 'When does order 99 ship?')).toEqual([1, 0]);
});

test('class and then recency settle a tie, and neither beats a better match', () => {
  const old = { writtenAt: '2020-01-01T00:00:00Z' };
  const memories = [
    { text: 'dock one' },
    { text: 'dock two', ...old },
    { text: 'dock six', class: 'canonical', ...old },
  ];
  expect(found(memories as Given[], 'dock')).toEqual([2, 0, 1]);
  expect(found(memories as Given[], 'dock two')[0]).toBe(1);
});

test('in a large scope, the first pass keeps the best that the reader may see, and its context', () => {
  const filler = Array.from({ length: 3000 }, (_, place) => ({ text: `crate number ${place}`, planes: ['hr'] }));
  const index = indexOf([
    { text: 'Where is the old crate now, after all those years of moving house?', thread: 'a' },
    { text: 'In Lima.', thread: 'a' },
    ...filler,
  ]);
  expect(rank([index], { query: 'crate', planes: [], limit: 5 }).map(({ id }) => id)).toEqual(['0', '1']);
  expect(ask(index, 'crate number 1234')[0].text).toBe('crate number 1234');
});

test('an index that has been changed ranks as a new one does', () => {
  const text = fc
    .array(fc.constantFrom('fig', 'plum', 'lime', 'pear'), { minLength: 1 })
    .map((words) => words.join(' '));
  const memory = fc.record({ text, thread: fc.constantFrom('a', 'b', undefined) });
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(7), fc.option(memory)), { size: 'medium' }), text, (changes, query) => {
      const [changed, fresh] = [new ScopeIndex(), new ScopeIndex()];
      const put = (index: ScopeIndex, [id, given]) => index.set(`${id}`, given && contentOf(given, id));
      for (const change of changes) {
        put(changed, change);
        ask(changed, query);
      }
      for (const change of new Map(changes)) put(fresh, change);
      const scores = (index: ScopeIndex) =>
        Object.fromEntries(ask(index, query).map(({ id, score }) => [id, score.toFixed(6)]));
      expect(scores(changed)).toEqual(scores(fresh));
    }),
    { numRuns: 30 },
  );
});
