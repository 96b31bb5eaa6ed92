import { expect, test } from 'vitest';
import { languageOfScript, localize } from '../../core/types/locales.ts';

const texts = Object.fromEntries(['pt-BR', 'en', 'de', 'de-CH', 'zh', 'zh-Hant', 'nb'].map((tag) => [tag, tag]));

test.each([
  [['de-AT'], 'de'],
  [['DE_ch.UTF-8'], 'de-CH'],
  [['pt-PT'], 'pt-BR'],
  [['zh-TW'], 'zh-Hant'],
  [['zh-Hans-CN'], 'zh'],
  [['no'], 'nb'],
  [['sw', 'zh'], 'zh'],
  [['constructor', '', '?'], 'en'],
])('%j gets %s', (locales, tag) => expect(localize(texts, locales)).toBe(tag));

test('one text is for everybody, and with no English one the first tag is', () => {
  expect([localize('Sorry', ['de']), localize({ fr: 'Pardon', de: 'Oh' }, ['ja'])]).toEqual(['Sorry', 'Oh']);
});

test.each([
  ['予約K7XQ2Pをキャンセルしてください', 'ja'],
  ['请取消我的订单', 'zh'],
  ['請幫我取消訂單', 'zh-Hant'],
  ['예약을 취소해 주세요', 'ko'],
  ['Где мой заказ?', 'ru'],
  ['Де моє замовлення?', 'uk'],
  ['Къде е поръчката ми?', undefined],
  ['أين طلبي؟', 'ar'],
  ['سفارش من کجاست؟', 'fa'],
  ['میرا آرڈر کہاں ہے؟', 'ur'],
  ['मेरा ऑर्डर कहाँ है?', 'hi'],
  ['Please book it for 田中さん', undefined],
  ['Wo ist mein Koffer?', undefined],
])('%s is in %s', (message, language) => expect(languageOfScript(message)).toBe(language));
