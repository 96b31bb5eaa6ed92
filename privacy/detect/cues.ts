import { anyOf, matchAt, wordsOf } from './matches.ts';

/** Where two begin at the same word, the earlier kind wins. */
const CUE_WORDS = {
  national: `ssn ss_# social_security social_insurance national_(?:insurance|id|identity|identification) nino ni_number
    passport driv(?:ers?|ing)(?:_s)?_licen[cs]e licen[cs]e_(?:number|no|#) dl dln tax_(?:id|number|file|code) taxpayer
    (?:id|identity)_card (?:government|state|personal|citizen|resident)_id itin tin sin ein nhs medicare aadhaa?r dni nie
    nif cpf curp bsn pesel nric nir personnummer codice_fiscale steuer_id`,
  reference: `(?:loyalty|library|member(?:ship)?|sim)_card orders? invoices? tracking track shipments? parcels? packages?
    flight waybill awb tickets? case reference ref confirmation booking reservation transactions? txn receipt serial imei iccid
    sku isbn ean upc gtin barcode part item product lot batch po rma policy claim ids? uuid hash cursor seed zip postal
    postcode timestamp epoch dated? time created updated`,
  account: 'accounts? acct routing member(?:ship)? loyalty',
  phone: `(?:tele|cell|smart)?phones? tel ph mobile mob cell fax landline hotline whats_app sms msisdn call(?:s|ed|ing|er)?
    callback dial(?:l?ed)? ring text(?:ed|s)? messages? voicemail reach(?:ed|able)? contact(?:ed)?
    answer(?:s|ing)? (?:my|his|her|their|your|our|new|home|work|office)_number tel[eé]fono? t[eé]l[eé]phone`,
  card: `(?:credit|debit)?cards? cc ccn pan visa master_card amex american_express discover maestro jcb diners credit debit
    pay paid paying payment charged? bill(?:ed)?`,
  iban: 'iban',
  version: 'versions? ver v release build firmware section clause chapter oid upgraded?',
  quantity: `total amount price cost balance sum count quantity qty population revenue sales salary budget size sizes
    bytes rows tokens usd eur gbp`,
};

export interface Cue {
  kind: keyof typeof CUE_WORDS;
  /** The cue names the value, as in "order no. 123", and is not merely near it, as in "pay for the order with 123". */
  direct: boolean;
  /** It is the value's key in JSON, and not prose. */
  isKey?: true;
}

/** What the key of a value, or else the nearest telling word, says that the value is. */
export type CueReader = (start: number, end: number) => Cue | undefined;

const KINDS = Object.keys(CUE_WORDS) as Cue['kind'][];
const CUE = new RegExp(
  `(?<![^ ])(?:${Object.values(CUE_WORDS)
    .map((words) => `(${anyOf(words)})`)
    .join('|')})(?:number|num|no)?(?![^ ])`,
  'g',
);
const FILLER = new RegExp(`^(?: ${anyOf('numbers? num nr no # code is was are s it me us at on of my the')})*$`);
const KEY = /(?<=["']([\w .#-]{1,40})\\{0,7}["'] ?: ?(?:\[[\s\d"\\,+()-]{0,80}|\\{0,7}["'])?)/y;
const KEY_THAT_SAYS_NOTHING = /^(?:value|number|text)$/;
/** The words since the last number or removed value. */
const LEAD_IN = /(?<=([^\d\]]{0,64}))/y;
const LEAD_IN_WORDS = 7;
const NAMED_AFTER =
  / is (?:my|the|our|his|her|their) ([a-z' ]{2,30})|[ (-]{1,3}(mobile|cell|fax|phone|home|work|office)\b/iy;

export function cueIn(label: string): Cue | undefined {
  const words = wordsOf(label).split(' ').slice(-LEAD_IN_WORDS).join(' ');
  let kind: Cue['kind'] | undefined;
  let end = 0;
  CUE.lastIndex = 0;
  for (let match = CUE.exec(words); match; match = CUE.exec(words)) {
    const found = KINDS[match.findIndex((group, place) => place > 0 && group) - 1];
    // "Passport ID" is still a passport, and "caller ID" a phone.
    if (!(match[0] === 'id' && match.index === end + 1 && (kind === 'national' || kind === 'phone'))) kind = found;
    end = CUE.lastIndex;
  }
  return kind && { kind, direct: FILLER.test(words.slice(end)) };
}

/** The JSON key whose value begins at `start`. */
export const keyBefore = (text: string, start: number) => matchAt(text, start, KEY)?.[1];

export function cuesOf(text: string): CueReader {
  const byLabel = new Map<string, Cue | undefined>();
  const read = (label: string) => {
    if (!byLabel.has(label)) byLabel.set(label, cueIn(label));
    return byLabel.get(label);
  };
  return (start, end) => {
    const key = keyBefore(text, start);
    if (key && !KEY_THAT_SAYS_NOTHING.test(key)) {
      const cue = read(key);
      return cue && { ...cue, isKey: true };
    }
    const before = read(matchAt(text, start, LEAD_IN)?.[1] ?? '');
    const after = before?.direct ? null : matchAt(text, end, NAMED_AFTER);
    if (!after) return before;
    return after[1] ? (read(after[1]) ?? before) : { kind: 'phone', direct: false };
  };
}

/** Whether a cue names the value as something that the agent must be able to read. */
export const isReadable = (cue: Cue | undefined) =>
  cue?.direct === true && (cue.kind === 'reference' || cue.kind === 'quantity' || cue.kind === 'version');
