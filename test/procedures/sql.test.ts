import { beforeAll, expect, test } from 'vitest';
import { sqlTools } from '../../index.ts';
import { withShop } from '../sql/database.ts';
import { ownHarness } from '../support/harness.ts';
import { calling, shownIn, student } from './student.ts';

const mayMean = (text) => `${text} If that is meant, call again with it.`;

withShop(({ url, open, direct }) => {
  beforeAll(() =>
    direct(`create table lakes (lake_name text, county text, depth int, warden text);
      insert into lakes values ('derwent', 'cumbria', 22, 'Ines Ruiz'), ('wast', 'cumbria', 79, 'Ines Ruiz'),
        ('bala', 'gwynedd', 42, 'Tom Ash'), ('léman', 'vaud', 310, 'Tom Ash'), ('o''hara', 'st john''s', 42, 'Tom Ash'),
        ('Twin', 'kent', 3, 'Tom Ash'), ('twin', 'kent', 4, 'Tom Ash'), ('pond', 'mW', 1, ''), ('pool', 'cork county', 1, '')`),
  );

  test.each([
    ["lake_name = 'Derwent'", ['22'], "'Derwent' was read as 'derwent' in lake_name."],
    ["'Lake  Leman' = lake_name", ['310'], "'Lake  Leman' was read as 'léman' in lake_name."],
    ["county in ('vaud', 'Gwynedd')", ['42', '310'], "'Gwynedd' was read as 'gwynedd' in county."],
    ["county <> 'Cumbria' and depth > 50", ['310'], "'Cumbria' was read as 'cumbria' in county."],
    ["lake_name = 'TWIN'", [], expect.stringMatching(/^lake_name is never 'TWIN'. It has '[Tt]win', '[Tt]win'. If/)],
    ["county = 'cumbira'", [], mayMean("county is never 'cumbira'. It has 'cumbria'.")],
    ["county = '{county}'", [], expect.stringContaining('no real value')],
    ["county = 'devon'", [], "county is never 'devon'."],
    ["county = 'kent-'", [], expect.stringContaining('is never')],
    ["county = 'MW'", [], mayMean("county is never 'MW'. It has 'mW'.")],
    ["county = 'Vaud County'", [], mayMean("county is never 'Vaud County'. It has 'vaud'.")],
    ["warden = 'TA'", [], mayMean("warden is never 'TA'. It has 'Ines Ruiz', 'Tom Ash'.")],
    [
      "depth in (select depth from (select depth, upper(county) as county from lakes) l where county in ('VAUD'))",
      ['310'],
      undefined,
    ],
    ["depth in (select depth from lakes l (county, b, depth) where l.county in ('wast'))", ['79'], undefined],
    ["county = 'vaud' and depth < 5", [], undefined],
  ])('a query with %s', async (condition, depths, note) => {
    const result = await open().query(`select depth from lakes where ${condition} order by depth`);
    expect([result.rows.map(({ depth }) => depth), result.note ?? result.unmatched]).toEqual([depths, note]);
  });

  test('no value of a private column is named', async () => {
    const { query } = open({ private: { 'lakes.warden': 'PERSON' } });
    expect(await query("select count(*) from lakes where warden = 'ines ruiz'")).toMatchObject({
      rows: [{ count: '2' }],
      note: 'A value was read as it is in warden.',
    });
    expect((await query("select depth from lakes where warden = 'Ines'")).text).not.toContain('Ruiz');
  });

  test('a query is run again with the new value, can be corrected, and dies with its column', async () => {
    const pupil = student();
    const bridle = await ownHarness({ models: { fetch: pupil.model }, tools: [sqlTools({ url })] });
    const ask = (input, ...sqls) =>
      pupil.ask(bridle, input, { moves: sqls.map((sql) => calling('sql_query', { sql })) });
    const deep = (county, column = 'depth') =>
      `select lake_name from lakes where ${column} / 2.0 > 20 and county = ${county}`;

    await ask('Deep lakes in Cumbria?', deep("'Cumbria'"));
    const again = await ask("deep lakes in St John's");
    expect(again.args).toEqual([{ sql: deep("'st john''s'") }]);
    expect(again.requests).toHaveLength(1);
    expect(again.sent).not.toContain('lakes (');
    expect(shownIn(await ask('Any deep lakes around Vaud?', deep("'vaud'")))).toEqual([
      `p1 "Deep lakes in {county}?": sql_query {"sql":"${deep("'{county}'")}"}`,
    ]);

    const outside = (county) => `select count(*) from lakes where county <> '${county}'`;
    await ask('How many are outside kent', outside('kent'));
    const garbled = await ask('How many are outside kent altogether');
    expect(await bridle.types(garbled.id)).toContain('agent.procedure_missed');

    const [{ id, text }] = (await bridle.admin.memories.list({ kind: 'procedure' })).items;
    await bridle.admin.memories.correct(id, { text: `${text} order by 1` });
    expect((await ask('Deep lakes in Gwynedd?')).args).toEqual([{ sql: `${deep("'gwynedd'")} order by 1` }]);

    await direct('alter table lakes rename depth to metres');
    const renamed = await ask('Deep lakes in Gwynedd?', deep("'gwynedd'", 'metres'));
    expect(renamed.requests[0].results).toEqual([]);
    expect((await ask('Deep lakes in Vaud?')).args).toEqual([{ sql: deep("'vaud'", 'metres') }]);
  });
});
