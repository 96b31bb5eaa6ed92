import { expect, test } from 'vitest';
import { specificsIn, unsupported } from '../../grounding/index.ts';

const STAMP = '{"at":"2026-03-05T14:30:00Z"}';
const POLICY = JSON.stringify({ text: 'Items can’t be\nreturned after "final sale", unless they arrive damaged.' });

/** A source, claims that it supports, and claims that it does not. */
const CASES: [source: string, supported: string[], refused: string[]][] = [
  [
    '{"total":1200.5}',
    ['1,200.50', '1 200,50', '1.200,50', '$1,200.50', '1’200.50', '١٢٠٠٫٥', '1.2k', 'about 1,200', 'over $1,200'],
    ['$1200', '$1,201', '1,202', '120', '200.5', '1.3k', '-1200.5', 'under $1,200', 'about 1,000'],
  ],
  ['Summe: 1.200,50 €', ['€1200.5'], ['$1200.5', '1.2', '200', '50']],
  ['{"n":1.200}', ['1.2'], ['1200', '1,200']],
  ['{"n":1200}', ['1.200 €', '1,200', '1200.00'], ['120', '1.2']],
  ['{"n":1234567}', ['12,34,567', '1.234.567', '1.2 million', '$1.23M', '123万'], ['1.3 million', '1,234,568']],
  ['12.34', ['12.3', 'about 12', '~12', '12'], ['12.4', '$12', '12.30', '34', 'about 13']],
  ['{"n":47.84}', ['about $50', 'nearly $48', 'just under $48'], ['$48', 'over $48']],
  ['{"n":14.999999999999998}', ['$15'], ['$14']],
  ['{"n":1e-7,"m":2.5E3}', ['0.0000001', '2,500'], ['7', '2.5']],
  ['{"rate":0.15,"low":0.1}', ['15%', '15 percent', '10-15%', '.15'], ['15', '1.5%', '$15']],
  ['15% off', ['0.15', '15%'], ['0.15%', '$15']],
  ['{"amount_cents":1500}', ['$15.00', '$15', '1500 cents'], ['$1,500', '$150']],
  ['{"amount":1500,"unit":"cents"}', ['$15.00'], []],
  ['charged 1500 cents', ['$15.00'], ['$1500']],
  ['{"percents":1500,"amount":1500}', ['$1,500'], ['$15.00']],
  [
    '{"t":-18}',
    ['-18', '−18', '-18°C', 'a loss of 18', 'down 18', '18 degrees below zero', 'eine Erstattung von 18 €'],
    ['18°C', '+18'],
  ],
  ['{"t":18}', ['+18', '- 18 items', 'a loss of 18'], ['-18', '-$18', '$-18', '**-18**']],
  ['20°C-25°C', ['20 to 25 degrees', '25 °C'], ['-25']],
  ['{"last_four":"9000"}', ['Visa x9000'], ['model X9000']],
  ['3-5 days', ['3 to 5', '3–5'], ['3-6', '-5']],
  ['within thirty days', ['30-day'], ['3']],
  ['[1,200,{"a":["x,y",[]]}]', ['3 things', '2 things', '200'], ['1200', '4 things', '$3']],
  ['widget,120,15.50', ['120', '$15.50'], ['120.15']],
  ['1200 12.05 ORD-120X 0.120', [], ['120']],
  ['{"size":"1000ml","panel":"4x6","ram":"16 GB"}', ['1,000 ml', '4 x 6', '4x6', '16GB'], ['100ml']],
  ['{"id":12345678901234567891}', ['12345678901234567891'], ['12345678901234567890', '12345678901234567000']],
  ['{"zip":"02134","n":7}', ['02134'], ['007']],
  [
    STAMP,
    [
      'March 5, 2026',
      '5 Mar',
      '3/5/2026',
      '05.03.2026',
      '3/5',
      '2:30 pm',
      '14:30',
      '2026',
      'March 2026',
      'the 5th of March',
      '5 de marzo de 2026',
      '2026年3月5日',
      '2026-03-05 14:30',
    ],
    ['March 6', 'March 5, 2025', '3/6/2026', '2:30 am', '2 pm', '2025', 'April 2026', '30', '$2026', 'March 5-7'],
  ],
  ['{"created":1772721000}', ['March 5, 2026 at 2:30 pm'], ['March 6']],
  ['Open 09:00-17:00, Mar 5 to Mar 7', ['9am-5pm', '9-5 pm', 'March 5–7'], ['9 pm']],
  [
    '{"card":"4000056655664242"}',
    [
      'ending in 4242',
      'ends with **4242**',
      '•••• 4242',
      'xxxx-4242',
      '4000 0566 5566 4242',
      'endet auf 4242',
      'los últimos 4 dígitos son 4242',
      '末尾4242',
    ],
    ['$4242', '4242 kg', 'ending in 5566'],
  ],
  ['{"last4":"0042"}', ['ending in 0042'], ['ending in 1042']],
  [
    '{"id":"#A-1001","n":"#77"}',
    ['a-1001', '#A-1001', '`A-1001`', 'order 77', '#77'],
    ['A-100', 'A-10011', '1001', 'B-1001'],
  ],
  [
    '{"gift_card_7654321":{}}',
    ['gift card 7654321', 'GIFT_CARD_7654321', 'ending in 4321'],
    ['card_7654321', '$7654321'],
  ],
  ['+15551234567', ['(555) 123-4567', '+1 555 123 4567'], ['555-123-4568']],
  ['Ann.Lee@Example.com', ['ann.lee@example.com'], ['lee@example.com', 'ann.lee@example.co']],
  [
    'https://example.com/track/1Z99?x=1',
    ['example.com', '1z99', 'https://example.com/track/1Z99?x=1.'],
    ['https://example.com/trac'],
  ],
  [
    POLICY,
    ['"items can\'t be returned"', '“Arrive  damaged!”', '"Items … unless they"', '"after \'final sale\'"'],
    ['"items can"', '"unless they ... items"', '"turned after"', '"arrive broken"'],
  ],
  ['{"a":"caf\\u00e9 noir","b":"sold"}', ['"café noir"', '`"b": "sold"`'], ['"noir b"']],
  ['a a a b c', ['"a a b" and "a b" and "b c"'], ['"a a a a"', '"b ... b"']],
  ['这件商品不能退货。', ['「不能退货」'], ['「可以退货」']],
  [JSON.stringify({ text: JSON.stringify({ cents: 250, list: [7, 8, 9] }) }), ['$2.50', '3 items'], ['$250']],
  ['{"rows":[1,200],"note":"cut\\n42 sho', ['200', '42'], ['1200']],

  [
    '{"items":[{"amount":91.35}],"currency":"usd"}',
    [
      '$91.35',
      'US$ 91.35',
      'USD91.35',
      '91,35 $ US',
      '91,35 US-Dollar',
      '91,35 dólares',
      '91,35 доллара США',
      '91.35ドル',
      '91.35美元',
      '91.35',
    ],
    [
      '€91.35',
      '91,35 Euro',
      'EUR 91.35',
      '91.35円',
      'CA$91.35',
      '$91.35 CAD',
      '91.35 Canadian dollars',
      '91,35 zł',
      'R$ 91,35',
      '91,35 kr.',
      '91.35 MAD',
      '91,35 евро',
      '91.35 يورو',
    ],
  ],
  ['It costs $91.35.', ['91.35 CAD', '91.35 pesos'], ['€91.35', '£91.35', '91.35 kg']],
  ['{"priceUsd":91.35,"price_eur":84}', ['$91.35', '84 €'], ['€91.35', '$84']],
  [
    '[{"n":10,"moneda":"EUR"},{"n":20,"moneda":"SEK"}]',
    ['10 €', '20 kr', 'kr 20', '20 kronor'],
    ['20 €', '10 kr', '20 NOK'],
  ],
  ['{"price":155}', ['€155', '155円', 'Rp155', '155 pounds'], []],
  ['{"minorUnits":1500,"currency":"JPY"}', ['¥1,500', '1500円'], ['¥15', '$15.00']],
  ['{"minorUnits":1500,"currency":"CNY"}', ['¥15', '15元'], ['¥1,500']],
  ['{"minorUnits":1500,"currency":"KWD"}', ['KWD 1.500'], ['KWD 15.00']],
  ['It was 11.6 °C.', ['11.6°', '11,6 Grad'], ['A credit of 11.6 cents', '$11.60', '11.6 °F']],
  ['{"celsius":11.6}', ['11.6 °C'], ['11.6 cents', '11.6°F']],
  ['{"value":11.6,"unit":"°C"}', ['11.6 °C'], ['11.6 cents']],
  [
    '26 kg',
    ['26kg', '26 Kilogramm', '26公斤', '26,000 g', '26 in all', '26 dan 26'],
    ['26 lb', '26lbs', '26 pounds', '26 Pfund', '26 days', '$26'],
  ],
  ['{"weightKg":26}', ['26 кг', 'a 26-kg bag'], ['26 lb', '26 libras', '€26']],
  ['{"pricePerKg":26,"minPrice":60,"salesLast30Days":70}', ['$26', '$60', '$70'], ['1 hour']],
  ['{"durationMinutes":60}', ['1 hour', '1 Stunde', '1時間', '60 min'], ['60 hours', '2 hours', '1 day']],
  [
    '{"duration_minutes":90}',
    ['1 h 30', '1h30m', '1.5 hours', '1 Stunde 30 Minuten', '1 hour and 30 minutes', '1時間30分', '1,5 часа'],
    ['1 h 20', '1 hour', '30 minutes'],
  ],
  ['{"flight":"PT2H15M","stay":"48 hours"}', ['135 minutes', '2 h 15 min', '2 días'], ['2 h 50 min']],
  [
    '{"at":"2027-03-14T14:30:00","to":"2027-03-16T18:00"}',
    [
      ...[
        'am 14. März 2027',
        '14 de marzo de 2027',
        '14 de mar. de 2027',
        '2027. március 14.',
        'március 14-én',
        '14 marca 2027 r.',
        '14 березня',
      ],
      ...[
        '14. maaliskuuta',
        "14 Mart 2027'de",
        '14 Μαρτίου',
        '١٤ مارس ٢٠٢٧',
        '14 آذار',
        '14 במרץ 2027',
        '१४ मार्च २०२७',
        '14 มีนาคม 2570',
      ],
      ...[
        'ngày 14 tháng 3 năm 2027',
        '2027年3月14日',
        '2027년 3월 14일',
        '14. 3. 2027',
        '14.03.27',
        'am 14.03.',
        '14 mrt',
        'vom 14. bis 16. März',
      ],
      ...[
        'del 14 al 16 de marzo',
        '14:30 Uhr',
        '14.30 Uhr',
        '14h30',
        '14 h 30',
        '2:30 p. m.',
        '18 Uhr',
        '18h',
        '6 de la tarde',
        '下午6点',
        '午後2時半',
        '오후 2시 30분',
      ],
    ],
    [
      '15. März 2027',
      '14 kwietnia',
      '2027. április 14.',
      '14 अप्रैल',
      '14 มีนาคม 2569',
      '14h35',
      '17 Uhr',
      '14 bags',
      'Bags: 18.',
      'del 13 al 16 de marzo',
    ],
  ],
  ['{"n":3,"m":2000}', ['3 set', '3 out of 2000', '3 Mac', '3 von 2000', '3 ago', 'en mars 3 vols'], ['3 Oct']],
  [
    '{"n":1234.56}',
    ['1.234,56', '1 234,56', '۱۲۳۴٫۵۶', 'etwa 1.200', 'około 1200', '1200ほど', 'más de 1.200'],
    ['1.200', '1.234,65'],
  ],
  ['{"n":1234,"r":1.0845,"p":0.15}', ['1.234 Punkte', '1,0845', '15 Prozent', '%15'], ['1.243']],
  [
    '{"n":1200000,"currency":"EUR"}',
    ['1,2 Mio. €', '1,2 millones de euros', '1,2 млн', '120万', '12 लाख', '1,2 M€'],
    ['1,2 Mrd.', '1,2 Mio. $'],
  ],
  ['{"n":12500}', ['1万2500円', '1만 2500원', '12,5 mil'], ['1万2000円']],
  [
    '{"flight":"LH401"}',
    ['EU261', 'Q4', 'CO2', 'COVID-19', 'ISO9001'],
    ['LH402', 'K7XQ2P', 'ABC123', 'B12', '22C', 'SAVE20'],
  ],
  ['{"quarter":"Q3","order":"EU262","room":"AB1"}', ['Q3'], ['Q4', 'EU261', 'AB2']],
];

const rows = (column: 1 | 2) => CASES.flatMap((row) => row[column].map((claim) => [claim, row[0]] as const));

test.each(rows(1))('%s is supported by %s', (claim, source) => {
  const specifics = specificsIn(claim);
  expect(specifics).not.toEqual([]);
  expect(unsupported(specifics, [source]).map(({ text }) => text)).toEqual([]);
});

test.each(rows(2))('%s is not supported by %s', (claim, source) => {
  expect(unsupported(specificsIn(claim), [source])).not.toEqual([]);
});

test('stops reading once everything is found', () => {
  function* sources() {
    yield 'A-1';
    yield 'so late';
    throw new Error('read too far');
  }
  expect(unsupported(specificsIn('A-1 is "so late"'), sources())).toEqual([]);
});

test('a quotation comes from one source', () => {
  expect(unsupported(specificsIn('"one ... two"'), ['one', 'two'])).toHaveLength(1);
});

test.each([
  ['A bag is 50 dollars.', ['€155']],
  ['All prices are in euros.', ['$155']],
  ['Bags are $50, or €45 in Europe.', []],
  ['Be brief, and try to keep it real.', []],
])('a bare price is in the currency of: %s', (instructions, refused) => {
  const sources = ['{"price":155}', instructions];
  for (const each of [sources, sources.toReversed()]) {
    expect(unsupported(specificsIn('$155, or €155'), each).map(({ text }) => text)).toEqual(refused);
  }
});
