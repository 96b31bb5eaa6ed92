import { keyBefore } from '../detect/cues.ts';
import { anyOf, matchAt } from '../detect/matches.ts';
import { THING_ENDINGS } from './vocabulary.ts';

/** How strongly the words around a place say that a person is named there. */
export type Context = 'person' | 'perhaps' | 'thing' | undefined;

export const TITLES = anyOf('mr mrs ms miss mx dr prof');
export const PEOPLE = anyOf(`
  agent applicant approver assignee attendee author beneficiary buyer caller candidate cardholder client colleague contact
  customer doctor driver employee guest holder manager member owner passenger patient payee payer person recipient
  requester reviewer sender student supervisor teacher travell?er user
  aunt boss boyfriend brother child cousin dad daughter father friend girlfriend grand(?:ma|pa|mother|father|son|daughter)
  husband kid mom mother mum neighbou?r nephew niece partner sister son spouse uncle wife`);
const HONOURS = anyOf(`
  sir dame lady lord madam doctor professor rev reverend judge senator president governor mayor capt captain sgt sergeant
  lt officer detective nurse coach madame mme mlle monsieur herrn? frau señora? srt?a?\\.? senhora? dona dra\\.? signora?
  dott\\.? meneer mevrouw dhr\\.? mevr\\.? fru hr\\. pani? presidente? präsident(?:in)? господин госпожа`);
const ADDRESSES = anyOf(`
  dear hi hello hey thanks thank_you regards sincerely cheers signed attn c/o i_am i['’]m this_is call_me named called
  ask(?:ed)? tell told meet met cc by (?:speak|spoke|spoken|speaking|talk|talked|talking)_(?:to|with)
  hallo lieber? grüßen? gruß danke hola gracias saludos olá obrigad[oa] bonjour merci cordialement ciao grazie hej hälsningar
  hilsen groet(?:en)?`);
const RELATIVES = anyOf(`
  tochter sohn bruder schwester mutter vater kolleg(?:e|in) hij[oa] herman[oa] espos[oa] marido filh[oa] irmão? fille fils
  frère sœur figli[oa] fratello sorella moglie marito dochter zoon broer dotter datter søn bror syster søster`);
/** Verbs of speech, which may stand before or after the speaker's name. */
const SPEAKS = anyOf(`
  said says wrote writes sagte? erklärte? schrieb schreibt meinte? dijo dice afirm[óa] explic[óa] disse diz afirmou
  explicou declarou escreveu dit explique déclare (?:ha_)?detto spiega zei zegt sade säger skrev skriver berättar sagde
  siger sier fortæller forteller sanoi sanoo powiedziała? mówi řekla? povedala? rekao rekla kazao izjavi(?:o|la)
  сказала? говорит заявила?`);
const ACTS = anyOf(`
  asked asks told tells replied called phoned emailed thinks thought wants wanted lives lived added
  works worked likes loves feels felt met married died was_born who whose and_(?:i|his|her) jr sr phd`);
/** Words that come before a place or a noun, and hardly ever before a person. */
const PLACES = anyOf(
  `in near around (?<!(?:look|looked|looking|mad|angry)\\s)at the an? into (?:mov|fl|travell?|shipp?)(?:e|y|ed|ew|ing)?_to`,
);
const PLACES_ELSEWHERE = anyOf(`
  in em n[oa]s? en el al i à aux? l[ea] les nel(?:la)? het w v u в nach aus [aiz]u?m zur vom beim
  (?:d(?:e[mnrs]|ie|as)|(?:[dkms]?ein|ihr|unser|dies|jed)(?:e[mnrs]?)?)(?:\\s\\p{Ll}+e[mnrs]?)?`);

const TITLED = new RegExp(String.raw`(?<=(?<![\p{L}\d] ?(?=ms))(?<![\p{L}\d])(?:${TITLES}\.?|${HONOURS}) )`, 'iuy');
const INTRODUCED = new RegExp(
  String.raw`(?<=, ${SPEAKS} |(?<![a-z])(?:(?:${ADDRESSES}|${RELATIVES}|${PEOPLE}(?: is)?|name(?: is|['’]s))[,:]?\s{1,4}|(?:by|${PEOPLE})": ?"))`,
  'iy',
);
const ACTING = new RegExp(String.raw`,? ${ACTS}\b| ${SPEAKS}(?![a-z])|['’]s ${PEOPLE}\b| ?[<(][\w.+-]{1,64}@`, 'iy');
const PLACED = new RegExp(String.raw`(?<=\b${PLACES} )`, 'iy');
const IN_A_PATH = /(?<=[/\\`<@#$]|\w[.-])/y;
const PLACED_ELSEWHERE = new RegExp(String.raw`(?<=(?<!\p{L})${PLACES_ELSEWHERE} )`, 'iuy');
const IN_CODE_OR_A_STATE = /[(/=`]|- |\.[a-z]|, [A-Z]{2}\b/y;
const STREET_OR_SURNAME = /^(?:Lane|Park|Hill|Court|Place|Way|Row|Green|Grove|Close|Circle|Terrace|Broadway)$/;
const AFTER_A_NUMBER = /(?<=\d )/y;
const KEY_OF_A_THING = new RegExp(
  `(?:^|[ _-])${anyOf(`
    city town state province region county country location place street address brand make model product item colou?r
    material style variety company organi[sz]ation vendor supplier carrier status type category kind language currency
    table column tool font`)}(?:[ _-]?name)?$|(?:^|[ _-])(?:${THING_ENDINGS.join('|')})[ _-]?name$`,
  'i',
);

const ARTICLE = /(?<=(?<!\p{L})(?:d?[oa]s?|pel[oa]|aos?|l[oa]s?|il|i|d[eu]|de[il]|dell[ao]|al|des) )/iuy;

/** In the Romance languages, a capitalised noun has an article and a surname seldom does. */
export const followsArticle = (text: string, start: number) => matchAt(text, start, ARTICLE) !== null;

export const isTitled = (text: string, start: number) => matchAt(text, start, TITLED) !== null;

/** The whole value of a key such as `city` or `brand`. */
export function isUnderKeyOfThing(text: string, start: number): boolean {
  const key = text[start - 1] === '"' && keyBefore(text, start);
  return Boolean(key) && KEY_OF_A_THING.test(key || '');
}

/** Many streets end in a word that is also a surname, so it takes a house number to tell. */
export const isStreet = (text: string, start: number, lastWord: string) =>
  STREET_OR_SURNAME.test(lastWord) && matchAt(text, start, AFTER_A_NUMBER) !== null;

export function contextOf(text: string, start: number, end: number, isInEnglish = true): Context {
  if (isTitled(text, start)) return 'person';
  if (matchAt(text, start, isInEnglish ? PLACED : PLACED_ELSEWHERE)) return 'thing';
  if (matchAt(text, start, IN_A_PATH) || matchAt(text, end, IN_CODE_OR_A_STATE)) return 'thing';
  return matchAt(text, start, INTRODUCED) || matchAt(text, end, ACTING) ? 'perhaps' : undefined;
}
