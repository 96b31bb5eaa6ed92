import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { resultPage } from '../../core/prompt/text.ts';
import { aliasOf } from '../../core/session/manifest.ts';
import { TODAY } from '../../core/wording/index.ts';
import { labelledSentences, labelsIn, sentencesOf } from '../../grounding/citations.ts';
import { cleanJson, parseJson, resultText } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { firstLongNumber } from '../../values/numbers.ts';
import { cleanText, clip, messageOf } from '../../values/text.ts';

const claimsIn = (text: string) => labelledSentences(text).filter(({ evidence }) => evidence.length > 0);

fc.configureGlobal({ seed: 1, numRuns: 300 });
afterAll(fc.resetConfigureGlobal);

const unit = fc.constantFrom('a', ' ', '\n', '\t', '\0', '\x1b', 'é', '🥕', '\ud83e', '\udd55');
const dirty = fc.string({ unit, maxLength: 40 });
const isClean = (text: string) =>
  text.isWellFormed() && [...text].every((character) => character >= ' ' || '\t\n\r'.includes(character));

describe('cleaning', () => {
  test('gives clean text of the same length, and leaves clean text alone', () => {
    fc.assert(
      fc.property(dirty, (text) => {
        const cleaned = cleanText(text);
        expect([isClean(cleaned), cleaned.length, cleaned === text]).toEqual([true, text.length, isClean(text)]);
      }),
    );
  });

  test('reaches every key and string of a value, and of what a model wrote', () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: unit, maxDepth: 4 }), (value) => {
        const written = JSON.stringify(value);
        fc.pre(firstLongNumber(written) === undefined);
        expect(JSON.stringify(cleanJson(value))).not.toMatch(/\\u/);
        expect(parseJson(written)).toEqual({ ok: true, value: cleanJson(JSON.parse(written)) });
      }),
    );
  });

  test('whatever is thrown or returned has a text, and a result is never blank', () => {
    const all = { withBigInt: true, withMap: true, withSet: true, withNullPrototype: true, withDate: true };
    fc.assert(
      fc.property(fc.anything(all), (value) => {
        expect(messageOf(value)).toBeTypeOf('string');
        expect(resultText(value).trim()).not.toBe('');
      }),
    );
  });
});

test('a result keeps what JSON.stringify would refuse or empty', () => {
  const value = [1n, new Set(['a']), new Map([['b', 2]]), new Map([[{ id: 3 }, 4]])];
  expect(resultText(value)).toBe('["1",["a"],{"b":2},[[{"id":3},4]]]');
});

test('clipping keeps within the length, splits no character, and shows the cut', () => {
  fc.assert(
    fc.property(dirty.map(cleanText), fc.integer({ min: 1, max: 40 }), (text, length) => {
      const clipped = clip(text, length);
      if (text.length <= length) return void expect(clipped).toBe(text);
      expect([clipped.isWellFormed(), clipped.at(-1), text.startsWith(clipped.slice(0, -1))]).toEqual([
        true,
        '…',
        true,
      ]);
      expect([length - 1, length]).toContain(clipped.length);
    }),
  );
});

test("following a result's own directions gives all of it, in bounded and well-formed pages", () => {
  const piece = fc.string({ unit: fc.constantFrom('a', '🥕'), minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(piece, fc.integer({ min: 1, max: 20_000 }), (repeated, times) => {
      const whole = repeated.repeat(times);
      let read = '';
      for (let offset: number | undefined = 0; offset !== undefined; ) {
        const [page, directions] = resultPage(TODAY, 'e1', whole, offset).slice('[e1] '.length).split('\n');
        expect(page.isWellFormed() && page.length <= LIMITS.toolPageChars).toBe(true);
        read += page;
        offset = directions && JSON.parse(directions.match(/\{.*\}/)[0]).offset;
      }
      expect(read === whole).toBe(true);
    }),
    { numRuns: 60 },
  );
});

test('aliases are names that every provider takes, and differ when the names do', () => {
  const name = fc
    .tuple(
      fc.constantFrom('', 'n'.repeat(60)),
      fc.string({ unit: fc.constantFrom(...'a1_./:-é'), minLength: 1, maxLength: 6 }),
    )
    .map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(
      fc.uniqueArray(name, { minLength: 20, maxLength: 40 }),
      fc.constantFrom('read', 'egress'),
      (names, tier) => {
        const aliases = names.map((each) => aliasOf({ name: each, tier }));
        expect(aliases.filter((alias) => !/^[A-Za-z][\w-]{0,63}$/.test(alias))).toEqual([]);
        expect(aliases.filter((alias) => alias.startsWith('propose_'))).toEqual(tier === 'read' ? [] : aliases);
        expect(new Set(aliases).size).toBe(names.length);
      },
    ),
  );
});

describe('citations', () => {
  const labels = fc.uniqueArray(
    fc.nat(500).map((number) => `e${number}`),
    { maxLength: 3 },
  );
  const sentence = fc.record({
    words: fc.constantFrom('It costs 3.50', 'See a.example/x', 'Row [7] is e2', '在库'),
    evidence: labels,
    mark: fc.constantFrom('.', '!', '?', '。'),
    asList: fc.boolean(),
    afterMark: fc.boolean(),
  });
  const written = ({ words, evidence, mark, asList, afterMark }) => {
    const groups = asList && evidence.length > 0 ? [evidence.join(', ')] : evidence;
    const cited = groups.map((group) => ` [${group}]`).join('');
    return afterMark ? words + mark + cited : words + cited + mark;
  };

  test('each cited sentence is a claim with its labels, however they are written', () => {
    fc.assert(
      fc.property(fc.array(sentence), fc.constantFrom(' ', '\n', '\n\n'), (sentences, gap) => {
        const cited = sentences.filter(({ evidence }) => evidence.length > 0);
        expect(claimsIn(sentences.map(written).join(gap))).toEqual(
          cited.map(({ words, mark, evidence }) => ({ text: words + mark, evidence })),
        );
      }),
    );
  });

  test('in any text, no word is lost between sentences and no label between claims', () => {
    const hostile = fc.string({
      unit: fc.constantFrom('[', ']', 'e1', 'e22', '[e3]', ',', ' ', '.', '\n', 'a'),
      maxLength: 40,
    });
    fc.assert(
      fc.property(hostile, (text) => {
        expect(sentencesOf(text).join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
        expect(new Set(claimsIn(text).flatMap(({ evidence }) => evidence))).toEqual(new Set(labelsIn(text)));
      }),
    );
  });

  // At this length anything quadratic runs for many minutes, so the test's own timeout is the bound.
  test.each([
    ['', '[', 0],
    ['', '[e1', 0],
    ['[', 'e1, ', 0],
    ['.', '[e1,', 0],
    ['[e', '1', 0],
    ['.', ' ', 0],
    ['', '. ', 0],
    ['.', ' [e1]', 1],
    ['', '[e1].\n', Math.floor(LIMITS.modelReplyChars / 6)],
  ])('the longest reply of %j and then %j, over and over, is parsed', (start, repeated, claims) => {
    const text = start + repeated.repeat(LIMITS.modelReplyChars / repeated.length);
    expect(claimsIn(text).length).toBe(claims);
    expect(labelsIn(text)).toEqual(claims > 0 ? ['e1'] : []);
  });
});
