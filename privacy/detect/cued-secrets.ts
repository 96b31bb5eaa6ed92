import { eachMatch, type Graded, matchAt, wordsOf } from './matches.ts';

export const PAGING =
  /\b(?:page|paging|pagination|next|prev|previous|cursor|continuation|sync|resume|skip|after|idempotency)\b/;
const CUE =
  /pass(?:wor[dt]|wd|phrase|code)|pwd|\bpw\b|secret|token|(?:api|access|private|account|signing|encryption)[ _-]?key|bearer|basic|cv[vc]|security code|\bpin\b/gi;
const CUE_END = /(?:[ _-]?key)?(?![a-z\d_])/iy;
const KEY_START = /(?<=([\w-]{0,40}))/y;
const ASSIGNS = /(?:\\{0,7}["']|\*\*)?[ \t]{0,8}(=>|:=|[:=])(?:\*\*)?[ \t]{0,8}/y;
const TELLS = /(?: (?:for|to|of|on) [\w@.' -]{1,40}?)? (?:is|was|to)(?: now| still| set to)?:? | /y;
const QUOTED = /(\\{0,7})(["'`])((?:(?!\1\2)(?:\\\\|\\?[^\\])){1,256})\1\2/y;
const BARE = /[^\s"'`\\&<,;][^\s"`\\<]{0,2047}/y;
const NEXT_PARAMETER = /[&;,][\w-]{1,40}=.*|[.,;:?)}\]']{1,8}$/;
const CREDENTIALS = / {1,4}([\w.~+/-]{8,8192}={0,2})/y;
const ENDS_THE_SENTENCE = /[.!]?(?:\s{0,8}$|[\n"])|\. /y;

/** A stand-in, a variable, a path or a type, where a secret would be. */
export const NO_SECRET =
  /^(?:\[secret|\[card|\[[A-Z_]+\d*\]|[[{(]$|[<{].*[>}]$|[{[]\\*["{]|\$[{(]|\$[A-Z_\d]+$|%\w*%?$|:\w+$|[*•xX.…_-]+$|(?:process|os|env|config|this|self)\.|[\w.]+\(|https?:|~?\/\w+\/|(?:YOUR|your)[_-]|[A-Z]+(?:_[A-Z]+)+$)/;
const STATE =
  /^(?:null|nil|none|true|false|yes|no|not|undefined|string|str|text|password|pass|secret|token|hidden|unknown|optional|empty|blank|wrong|bad|weak|strong|short|long|old|new|ok|okay|fine|good|right|safe|secure|(?:in)?(?:correct|valid)|(?:re|un)?set|lost|gone|stolen|forgotten|broken|here|there|below|above|what|same|different|mandatory|(?:\w+-)?[a-z]+(?:ed|ing|ble|ive|ly)|(?:sha|aes|md)-?\d+|[a-z_.]+(?:password|token|key))$/i;
const HASH = /^\$(?:2[aby]|argon2\w*|scrypt|pbkdf2[\w-]*|[156])\$|^pbkdf2|^[a-f\d]{32}(?:[a-f\d]{8}|[a-f\d]{32})?$/;
const MEASURE = /^\d+(?:[-–]\w+|\+|st|nd|rd|th)$|^\d{4}-\d\d-\d\d|^\d\d?[:/]\d\d/;
const EMAIL = /^[\w.+-]{1,64}@[\w.-]{1,64}\.[a-z]{2,24}$/;
/** Such a key holds a setting about a secret, as `require_password` does. */
const SETTING = /^(?:has|is|use|show|hide|needs?|requires?|allow|forgot|must)(?:[_-]|[A-Z]|$)/;
const GRANTS_ACCESS = /(?:access|refresh|auth|api|bearer|session|bot|id) ?token$/;

const looksRandom = (value: string) => /\d/.test(value) && /[a-z]/i.test(value) && !value.includes(' ');
const looksChosen = (value: string) => value.length >= 6 && /\d|[a-z][A-Z]|[@#$%^*+]|!./.test(value);

interface Value {
  start: number;
  text: string;
  isQuoted: boolean;
}
type Verdict = 'certain' | 'likely' | undefined;

function valueAt(text: string, start: number): Value | undefined {
  const quoted = matchAt(text, start, QUOTED);
  if (quoted?.[3]) return { start: start + (quoted[1]?.length ?? 0) + 1, text: quoted[3], isQuoted: true };
  const bare = matchAt(text, start, BARE)?.[0];
  if (!bare) return undefined;
  // Skips ahead, so that a run too long to be a value is not read again for each cue inside it.
  CUE.lastIndex = Math.max(CUE.lastIndex, start + bare.length - 256);
  return { start, text: bare.replace(NEXT_PARAMETER, ''), isQuoted: false };
}

function judgePassword(value: Value, sign: string | undefined, isTold: boolean, endsSentence: boolean): Verdict {
  if (STATE.test(value.text) || MEASURE.test(value.text) || value.text.length < 4) return undefined;
  if (EMAIL.test(value.text)) return undefined;
  if (HASH.test(value.text)) return 'likely';
  if (value.isQuoted) {
    if (!value.text.includes(' ')) return 'certain';
    return /\b(?:is|must|should|cannot|not|your|the|at least)\b/i.test(value.text) ? undefined : 'likely';
  }
  if (!sign && !isTold) return looksChosen(value.text) && looksRandom(value.text) ? 'likely' : undefined;
  if (sign === '=' || looksChosen(value.text)) return 'certain';
  return endsSentence && (sign || /^\d+$/.test(value.text) || value.text.length >= 6) ? 'likely' : undefined;
}

function judgeKey(key: string, { text: value, isQuoted }: Value, isAssigned: boolean): Verdict {
  const words = wordsOf(key);
  if (PAGING.test(words) || value.length < (isAssigned ? 8 : 16)) return undefined;
  const isNamed = !words.endsWith('token') || GRANTS_ACCESS.test(words) || /^[A-Z\d_]+_TOKEN$/.test(key);
  if (looksRandom(value)) return isNamed ? 'certain' : value.length >= 16 ? 'likely' : undefined;
  const isOneWord = isAssigned && !value.includes(' ') && !STATE.test(value);
  if (!isNamed || !isOneWord) return undefined;
  const isLong = value.length >= 16;
  return isQuoted && isLong ? 'certain' : isQuoted || isLong ? 'likely' : undefined;
}

function secretAfterCue(text: string, cue: string, cueStart: number): Graded | undefined {
  const suffix = matchAt(text, cueStart + cue.length, CUE_END);
  if (!suffix) return undefined;
  const cueEnd = cueStart + cue.length + suffix[0].length;
  const prefix = matchAt(text, cueStart, KEY_START)?.[1] ?? '';
  if (SETTING.test(prefix)) return undefined;
  if (cue === 'bearer' || cue === 'basic') {
    const [lead, token] = matchAt(text, cueEnd, CREDENTIALS) ?? [];
    if (!lead || !token || NO_SECRET.test(token)) return undefined;
    const isHeader = /authorization/i.test(text.slice(Math.max(0, cueStart - 24), cueStart));
    if (
      !(isHeader ? !/^[A-Z]?[a-z]{1,15}\.?$/.test(token) : cue === 'bearer' && token.length >= 16 && looksRandom(token))
    ) {
      return undefined;
    }
    const end = cueEnd + lead.length;
    return { start: end - token.length, end: token.endsWith('.') ? end - 1 : end, kind: 'SECRET', certain: true };
  }
  const link = matchAt(text, cueEnd, ASSIGNS) ?? matchAt(text, cueEnd, TELLS);
  const value = link && valueAt(text, cueEnd + link[0].length);
  if (!value || NO_SECRET.test(value.text)) return undefined;
  const end = value.start + value.text.length;
  const isTold = link[0] !== ' ';
  let verdict: Verdict;
  if (/^(?:cv|security|pin)/.test(cue)) {
    if (/^\d{3,8}$/.test(value.text)) verdict = cue.startsWith('cv') ? 'certain' : isTold ? 'likely' : undefined;
  } else if (cue.startsWith('p') && !cue.startsWith('private')) {
    verdict = judgePassword(value, link[1], isTold, matchAt(text, end, ENDS_THE_SENTENCE) !== null);
  } else if (isTold || cue.endsWith('key')) {
    const key = text.slice(cueStart - (prefix ? prefix.length : Math.min(cueStart, link[1] ? 0 : 12)), cueEnd);
    verdict = judgeKey(key, value, link[1] !== undefined);
  }
  return verdict && { start: value.start, end, kind: 'SECRET', certain: verdict === 'certain' };
}

/** Values that a key or the words before them call a password, a key or a token. */
export function findCuedSecrets(text: string): Graded[] {
  const secrets: Graded[] = [];
  eachMatch(text, CUE, ({ 0: cue, index }) => {
    const secret = secretAfterCue(text, cue.toLowerCase(), index);
    if (!secret) return;
    secrets.push(secret);
    CUE.lastIndex = Math.max(CUE.lastIndex, secret.end);
  });
  return secrets;
}
