import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createDetectors } from '../../models/detectors/detectors.ts';
import { findPatterns } from '../../privacy/patterns.ts';
import { redact } from '../../privacy/redact.ts';
import { restoreValue } from '../../privacy/restore.ts';
import { cardNumber, HOSTILE, marked, RUNS } from './detectors-support.ts';
import { json, newProxy } from './proxy.ts';

const found = async (text: string, readable: string[] = [], question?: string) => {
  const asked = question ? [{ text: question, escaped: false, fromModel: true }] : [];
  const { scans } = await createDetectors('tenant', 'off', [], readable).scan([...asked, { text, escaped: false }]);
  return scans.at(-1)[0].found;
};

describe('addresses and birth dates', () => {
  test.each([
    'Ship to «123 Elm Street», «Apt 4B», Austin, TX «78701», or to «9 N. 5th Ave».',
    'it goes to «42 wallaby road» in Sydney, zip «94107-1234»',
    'I live at «10 Downing Street», London «SW1A 2AA». My address is «7 Broadway», New York',
    'Ich wohne in der «Hauptstraße 5a», «10115» Berlin, vorher «Berliner Str. 12» und «Lindenweg 3», «80331» München',
    'Moro na «Rua das Flores, 123», Lisboa. Vivo en la «Calle de Alcalá 45», Madrid',
    "J'habite au «12 rue de la Paix», «75002» Paris",
    'Jag bor på «Storgatan 12», «114 55» Stockholm',
    '请寄到北京市朝阳区«建国路88号»。東京都渋谷区«神南1-2-3»です',
    'I was born on «March 5, 1990» and fly on May 20, 2024. DOB: «03/04/1990»',
    'Ich bin am «5. März 1990» geboren. Geburtsdatum «05.03.1990»',
    'Nací el «5 de marzo de 1990». Jag är född «1990-03-05». 生年月日は«１９９０年３月５日»です',
    '{"address":{"address1":"«Rose Cottage»","address2":"«Suite 740»","city":"Denver","zip":"«80211»"},"dob":"«1992-09-13»"}',
    '{"address":"«Mühlenkamp 7», Hamburg","billingAddress":"«5 Mill Lane», Bath","licensePlate":"«B-XY 123»"}',
    '{"date_of_birth":«19900305»,"dob":null,"created":"2001-02-03","address":{"line1":"«The Mews»"}}',
    'Sitzplatz 12A, Gate 5, 2 Hard Drives, 5 minutes down the road. In 2008 Wall Street fell.',
    'Her birthday party is on 2099-05-01. Ich wohne in Berlin 5 Jahre.',
    '{"address":"0x52908400098527886E0F","mac_address":"00:1a:2b:3c:4d:5e","birth_place":"Oslo"}',
  ])('%s', async (expected) => {
    const text = expected.replace(/[«»]/g, '');
    expect(marked(text, await found(text))).toBe(expected);
  });

  test('a question is the cue of its answer', async () => {
    const text = '5 March 1990, 19122';
    expect(marked(text, await found(text, [], 'What are your date of birth and zip code?'))).toBe(
      '«5 March 1990», «19122»',
    );
    expect(await found(text, [], 'When did you order?')).toEqual([]);
  });

  test('a kind can be left readable', async () => {
    const text = '{"street":"Elm Street","dob":"1990-03-05"}';
    expect(marked(text, await found(text, ['ADDRESS']))).toBe('{"street":"Elm Street","dob":"«1990-03-05»"}');
  });

  test('a birth date shows its year, is the same in any format, and takes the format that a tool wants', async () => {
    const proxy = newProxy();
    expect(await proxy.mask('born 5 March 1990')).toBe('born BIRTHDATE_001Year1990');
    expect(await proxy.mask(json({ dob: '1990-03-05' }))).toBe('{"dob":"BIRTHDATE_001bYear1990"}');
    expect(await proxy.mask('born 03/04/1990')).toBe('born BIRTHDATE_002Year1990');
    const properties = { day: { type: 'string', format: 'date' }, unsure: { type: 'string', format: 'date' } };
    const args = { day: 'BIRTHDATE_001Year1990', note: 'BIRTHDATE_001Year1990', unsure: 'BIRTHDATE_002Year1990' };
    expect(restoreValue(proxy.dictionary, args, { properties })).toEqual({
      day: '1990-03-05',
      note: '5 March 1990',
      unsure: '03/04/1990',
    });
  });

  test('a value after a long hostile text is still found', async () => {
    for (const piece of [...HOSTILE, '1 Aa ', '{"dob":', '"street":["a",', '路1', 'Rua de ']) {
      const text = `${piece.repeat(20_000 / piece.length)}";\n\nborn 1990-03-05`;
      expect(await found(text)).toContainEqual({ start: text.length - 10, end: text.length, kind: 'BIRTHDATE' });
    }
  });
});

describe('other scripts and widths', () => {
  const zero = fc.constantFrom(0x30, 0xff10, 0x660, 0x6f0, 0x966, 0xe50, 0x1d7d8);
  const gap = fc.constantFrom('', ...'\u00a0\u2009\u202f\u3000\u200b\u00ad\u2011\u2013\u2212\uff0d\u30fc');
  const written = (text: string, from: number) => text.replace(/\d/g, (digit) => String.fromCodePoint(from + +digit));

  test('a card is found and removed, however it is typed', () => {
    const sixteen = cardNumber.filter(({ length }) => length === 16);
    fc.assert(
      fc.property(sixteen, zero, gap, (digits, from, between) => {
        const card = written(digits.match(/.{4}/g).join(between), from);
        const note = `[card ending ${digits.slice(-4)}]`;
        expect(findPatterns(`カード${card}です`)).toEqual([{ start: 3, end: 3 + card.length, kind: 'CARD' }]);
        expect(redact(`カード${card}です`)).toBe(`カード${note}です`);
        expect(JSON.parse(redact(JSON.stringify({ to: card })))).toEqual({ to: note });
      }),
      RUNS,
    );
  });

  test('a card is removed from JSON that spells it in escapes', () => {
    expect(redact(`{"to":"${'\\uff14\\uff12'.repeat(8)}"}`)).toBe('{"to":"[card ending 4242]"}');
  });

  test('other values are found, and a known one is known in any digits', async () => {
    const proxy = newProxy({ LOT: ['AB-4471'] });
    const text = '０９０－１２３４－５６７８、ｋｉｍ＠ｅｘａｍｐｌｅ．ｃｏｍ、٠٧٨-٠٥-١١٢٠、AB\u2011४४७१';
    const masked = await proxy.mask(text);
    expect(masked).toBe('PHONE_001、EMAIL_001、IDNUMBER_001、LOT_001');
    expect(proxy.restore(masked)).toBe(text);
  });
});
