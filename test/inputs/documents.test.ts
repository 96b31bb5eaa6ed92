// Each file in samples/ is named after the library that wrote it.
import { readFileSync } from 'node:fs';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { inspectFile } from '../../features/inputs/readers/inspect.ts';
import { readers } from '../../features/inputs/readers/readers.ts';
import { DOCX, XLSX } from '../../resources/media-types.ts';
import { pdfOf } from './files.ts';

const DEFLATED = 8;
const PDF = 'application/pdf';
const sample = (name: string) => readFileSync(new URL(`samples/${name}`, import.meta.url));

/** The language is not installed, so no OCR runs. */
const read = (content: Uint8Array, mediaType: string) =>
  readers.text({ content, mediaType, ocr: { languages: ['fao'] } });
const linesOf = async (content: Uint8Array, mediaType: string) =>
  (await read(content, mediaType)).pieces.flatMap(({ text }) => text.split('\n'));

const stream = (text: string, entries = '') => `<<${entries}/Length ${text.length}>>\nstream\n${text}\nendstream`;
const HELVETICA = '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>';

/** `more` are the objects from number 5 on. */
const onePage = (drawing: string, { font = HELVETICA, page = '', catalogue = '', more = [] }) =>
  pdfOf([
    `<</Type/Catalog/Pages 2 0 R${catalogue}>>`,
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F ${font}>>>>/Contents 4 0 R${page}>>`,
    stream(`BT /F 12 Tf 50 700 Td ${drawing} Tj ET`),
    ...more,
  ]);

const cidFont = (encoding: string, ordering: string) =>
  `<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/${encoding}/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/X
  /CIDSystemInfo<</Registry(Adobe)/Ordering(${ordering})/Supplement 0>>/FontDescriptor<</FontName/X/Flags 4>>>>]>>`;

test('a filled form has each value beside its label, and no hidden one', async () => {
  expect(await linesOf(sample('pypdf-form.pdf'), PDF)).toEqual([
    'Expense claim',
    'Amount claimed: 318.40 [Comment: Check receipt 77]',
    'Name: 山田 Żółć',
    'Empty:',
    'Urgent? [x] Yes [ ] No',
    '[ ] Cash [x] Card',
    'Country Germany',
    'City',
    'city: Oslo',
    'Approved by Ann',
    'Footer',
    '[The attached file "inv.xml" is not read]',
  ]);
});

test('typed text, stamps and comments are read on a turned page', async () => {
  const text = (await linesOf(sample('pymupdf-annotated.pdf'), PDF)).join('\n');
  for (const shown of ['Contract', 'Привет 12', '[Comment: why?]', '[Stamp: APPROVED]']) expect(text).toContain(shown);
});

test('a field with a format is read as it is shown', async () => {
  const field =
    '<</Subtype/Widget/FT/Tx/T(rate)/V(0.15)/Rect[100 695 200 715]/AP<</N 6 0 R>>/AA<</F<</S/JavaScript/JS(f)>>>>>>';
  const appearance = stream(
    'BT /F 9 Tf (15%) Tj ET',
    `/Subtype/Form/BBox[0 0 100 20]/Resources<</Font<</F ${HELVETICA}>>>>`,
  );
  expect(await linesOf(onePage('(Rate:)', { page: '/Annots[5 0 R]', more: [field, appearance] }), PDF)).toEqual([
    'Rate: 15%',
  ]);
});

test("a field in a form's grid keeps its column", async () => {
  const field = (name: string, value: string, x: number, y: number) =>
    `<</Subtype/Widget/FT/Tx/T(${name})/V(${value})/Rect[${x} ${y} ${x + 80} ${y + 18}]>>`;
  const more = [
    field('T1', '', 50, 675),
    field('T2', 'Lee', 250, 675),
    field('T3', '', 150, 595),
    field('T4', '900', 250, 595),
  ];
  const form = onePage('(First name) Tj 200 0 Td (Last name) Tj -200 -100 Td (Rent)', {
    page: '/Annots[5 0 R 6 0 R 7 0 R 8 0 R]',
    more,
  });
  expect(await linesOf(form, PDF)).toEqual(['First name Last name', 'Last name (T2): Lee', 'Rent [empty] 900']);
});

test('a dynamic XFA form is read, and not the page that asks for another reader', async () => {
  const field = (name: string, ui: string) =>
    `<field name="${name}" w="90mm" h="9mm"><ui><${ui}/></ui><caption reserve="30mm"><value><text>${name}:</text></value></caption></field>`;
  const xdp = `<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/"><template xmlns="http://www.xfa.org/schema/xfa-template/3.3/">
    <subform name="f" layout="tb"><pageSet><pageArea><contentArea w="200mm" h="280mm"/><medium short="210mm" long="297mm"/></pageArea></pageSet>
    ${field('Amount', 'textEdit')}${field('Why', 'textEdit multiLine="1"')}</subform></template>
    <xfa:datasets xmlns:xfa="http://www.xfa.org/schema/xfa-data/1.0/"><xfa:data><f><Amount>318.40</Amount><Why>Taxi</Why></f></xfa:data></xfa:datasets></xdp:xdp>`;
  const form = onePage('(Please wait...)', {
    catalogue: '/NeedsRendering true/AcroForm<</Fields[]/XFA 5 0 R>>',
    more: [stream(xdp)],
  });
  expect(await linesOf(form, PDF)).toEqual(['Amount: 318.40', 'Why: Taxi']);
});

test.each([
  ['90ms-RKSJ-H', 'Japan1', '93fa967b', '日本'],
  ['GBK-EUC-H', 'GB1', 'd6d0cec4', '中文'],
  ['ETen-B5-H', 'CNS1', 'a4a4a4e5', '中文'],
  ['UniKS-UCS2-H', 'Korea1', 'd55cad6d', '한국'],
])('text in the encoding %s is read', async (encoding, ordering, hex, text) => {
  expect(await linesOf(onePage(`<${hex}>`, { font: cidFont(encoding, ordering) }), PDF)).toEqual([text]);
});

test.each([
  [40, 20, ['Receipt:', '[A picture is not read]']],
  [400, 1, ['Receipt:']],
])('a picture of %i by %i pixels beside text gives %j', async (width, height, lines) => {
  const picture = `BI /W ${width} /H ${height} /CS /G /BPC 8 ID ${'x'.repeat(width * height)} EI`;
  expect(await linesOf(onePage(`(Receipt:) Tj ET ${picture} BT ()`, {}), PDF)).toEqual(lines);
});

test('the numbers of glyphs do not pass for text', async () => {
  const found = await read(onePage('<003700030017>', { font: cidFont('Identity-H', 'Identity') }), PDF);
  expect(found.confidence).toBeNull();
  expect(found.pieces[0].text).toMatch(
    /^\[text in a font that names no characters\]\n\[Part of this page is not read: /,
  );
});

test('text in a font that cannot be loaded does not pass for a blank page', async () => {
  await expect(read(onePage('<0037>', { font: cidFont('No-Such-Map', 'Japan1') }), PDF)).rejects.toThrow('OCR needs');
});

test('a Word document is read with all its parts', async () => {
  expect(await inspectFile(sample('python-docx.docx'))).toEqual({ mediaType: DOCX });
  expect(await linesOf(sample('python-docx.docx'), DOCX)).toEqual([
    'Claim für Zoë',
    'Amount 318[comment 0].40\t<€>',
    'new sdt field77x=2(かん)漢[x]',
    '1. one',
    '2. two',
    '| Item | Qty | Price |',
    '| Pears |  | 1.50 |',
    '| a / b | 2 | 3 |',
    '[A picture is not read]',
    ...['Page header:', 'ACME & Co ref 991', 'Page footer:', 'IBAN DE89', '[comment 0] too high'],
  ]);
});

test('clauses have the numbers that Word shows, and a text box is read once', async () => {
  const level = (depth: number, format: string, text: string) =>
    `<w:lvl w:ilvl="${depth}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const clause = ([list, depth]: number[]) =>
    `<w:p><w:pPr><w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${list}"/></w:numPr></w:pPr><w:r><w:t>x</w:t></w:r></w:p>`;
  const box = '<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>';
  const content = zipSync({
    'word/numbering.xml': strToU8(`<w:numbering>
      <w:abstractNum w:abstractNumId="0">${level(0, 'upperRoman', '%1.')}${level(1, 'lowerLetter', '%1(%2)')}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
      <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num></w:numbering>`),
    'word/document.xml': strToU8(`<w:document>${[
      [1, 0],
      [1, 1],
      [1, 1],
      [1, 0],
      [1, 1],
      [2, 0],
      [2, 0],
    ]
      .map(clause)
      .join('')}
      <mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:document>`),
  });
  expect((await linesOf(content, DOCX)).join('|')).toBe('I. x|I(a) x|I(b) x|II. x|II(a) x|IX. x|X. x||Boxed');
});

test('a raised figure, a struck one and a row that starts late keep their meaning', async () => {
  const run = (text: string, style = '') => `<w:r><w:rPr>${style}</w:rPr><w:t>${text}</w:t></w:r>`;
  const raised = '<w:vertAlign w:val="superscript"/>';
  const runs = [run('10'), run('6', raised), run(' by the 1'), run('st', raised), run(' 90', '<w:dstrike/>')];
  const row = `<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr><w:tc><w:p>${run('50')}</w:p></w:tc></w:tr>`;
  const content = zipSync({
    'word/document.xml': strToU8(`<w:document><w:p>${runs.join('')}</w:p>${row}</w:document>`),
  });
  expect(await linesOf(content, DOCX)).toEqual(['10^(6) by the 1st~~ 90~~', '|  | 50 |']);
});

test('a workbook is read as Excel shows it', async () => {
  expect(await readers.inspect({ content: sample('openpyxl.xlsx'), label: XLSX })).toEqual({ mediaType: XLSX });
  expect(await linesOf(sample('openpyxl.xlsx'), XLSX)).toEqual([
    'Sheet "Q1":',
    '| Item | Amount | Day | Rate | Id |  |',
    '| Pears, "x" [Comment: ripe] | 318.40 € | 2026-03-04 | 15% | 1234567890123 |  |',
    '| Sum | =SUM(B2:B2) (not calculated) | 2026-03-04 10:30:00 |  | 00123 |  |',
    '| TRUE | 0.3 | 9:05:00 | 30:00:00 | #N/A |  |',
    '|  |  |  |  |  | [Comment: lonely] |',
    ...['Sheet "H" (hidden):', '| far |'],
  ]);
});

test("a workbook's dates may count from 1904, and its text boxes are read", async () => {
  expect(await linesOf(sample('xlsxwriter.xlsx'), XLSX)).toEqual([
    ...['Sheet "日本":', '| a / b | 2 |', '|  | 4 |', '| 2026-03-04 |  |'],
    ...['Drawn on a sheet:', '[A picture is not read] Pay by Friday'],
  ]);
});

test("a red loss, a Japanese date and a formula's stand-in of 0 are not taken for other figures", async () => {
  const parts = unzipSync(sample('xlsxwriter.xlsx'));
  const formats = [0, 164, 31].map((id) => `<xf numFmtId="${id}"/>`).join('');
  parts['xl/styles.xml'] = strToU8(
    `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.00;[Red]0.00"/></numFmts><cellXfs>${formats}</cellXfs></styleSheet>`,
  );
  parts['xl/worksheets/sheet1.xml'] = strToU8(`<worksheet><sheetData><row r="1"><c r="A1" s="1"><v>-5</v></c>
    <c r="B1" s="2"><v>44623</v></c><c r="C1"><f>A1*2</f><v>0</v></c><c r="D1"><v>0</v></c></row></sheetData></worksheet>`);
  expect(await linesOf(zipSync(parts), XLSX)).toContain('| -5.00 | 2026-03-04 | =A1*2 (not calculated) | 0 |');
});

test.each([DOCX, XLSX])('a bomb is refused by the size that it states: %s', async (mediaType) => {
  const bomb = Buffer.from(zipSync({ 'media.bin': new Uint8Array(2 ** 17) }, { level: 0 }));
  bomb.writeUInt32LE(101 * 2 ** 20, bomb.indexOf('PK\x01\x02') + 24);
  bomb.writeUInt16LE(DEFLATED, bomb.indexOf('PK\x01\x02') + 10);
  await expect(read(bomb, mediaType)).rejects.toThrow('may unpack to at most 100 MiB');
});

test("a CSV file may have Excel's label, and an XLS file is still refused", async () => {
  const label = 'application/vnd.ms-excel';
  expect(await inspectFile(Buffer.from('Größe;5\r\n', 'latin1'), label)).toEqual({ mediaType: 'text/csv' });
  const xls = Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.alloc(600)]);
  await expect(inspectFile(xls, label)).rejects.toThrow('Save it as DOCX or XLSX');
});
