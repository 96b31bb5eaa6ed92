/** Patterns for one clause, in lower case, with contractions spelled out and without its punctuation. */
const oneOf = (...alternatives: string[]) => `(?:${alternatives.join('|')})`;

const WE = '(?:i|we)';
const WE_ARE = '(?:i am|we are)';
const VERY = '(?:(?:so|very|really|truly|terribly|sincerely|always|more than) )?';

/** Greetings, thanks and farewells, which a name may follow. */
export const SALUTATION = oneOf(
  '(?:hi|hello|hey)(?: there| again)?|greetings|dear|welcome(?: back)?|good (?:morning|afternoon|evening|day|night)',
  '(?:many )?thanks(?: a lot| so much| again)?|thank you(?: (?:so|very) much| again)?|cheers|(?:good ?)?bye(?: for now)?',
  'hola|buenos días|buenas(?: tardes| noches)?|(?:muchas )?gracias|de nada|adiós|hasta luego|lo siento',
  'bonjour|bonsoir|salut|merci(?: beaucoup| bien)?|de rien|au revoir|bonne journée|désolée?',
  'hallo|guten (?:morgen|tag|abend)|danke(?: schön| sehr)?|vielen dank|gern geschehen|auf wiedersehen|tschüss',
  'ciao|salve|buongiorno|buonasera|grazie(?: mille)?|prego|arrivederci|olá|oi|bom dia|boa (?:tarde|noite)',
  '(?:muito )?obrigad[oa]|tchau|goedemorgen|bedankt|dank (?:je|u)(?: wel)?|hej|tack|cześć|dzień dobry|dziękuję',
  'merhaba|teşekkürler|teşekkür ederim|привет|здравствуйте|добрый (?:день|вечер)|(?:большое )?спасибо|до свидания',
  'привіт|дякую|извините|[你您]好|[谢謝]{2}[你您]?|再[见見]|不客气|抱歉|こんにちは|こんばんは|おはよう(?:ございます)?',
  '(?:どうも)?ありがとう(?:ございま(?:す|した))?|さようなら|すみません|申し訳(?:ありません|ございません)',
  '안녕하세요|감사합니다|죄송합니다|مرحبا|أهلا|شكرا(?: لك| جزيلا)?|السلام عليكم|مع السلامة|שלום|תודה(?: רבה)?',
  'नमस्ते|धन्यवाद|शुक्रिया|xin chào|cảm ơn(?: bạn)?|halo|terima kasih|สวัสดี(?:ครับ|ค่ะ)?|ขอบคุณ(?:ครับ|ค่ะ)?',
);

/** Whole clauses that say nothing. "Yes", "no" and "done" are answers, so they are not here. */
export const FORMULA = oneOf(
  SALUTATION,
  'ok|okay|sure(?: thing)?|certainly|of course|absolutely|all ?right|great|perfect|got it|understood|oh|ah|well|so',
  'please|unfortunately|however|also|first|next|otherwise|meanwhile|in the meantime|again|if (?:so|not|possible)',
  `no (?:problem|worries)(?: at all)?|you are ${VERY}(?:most )?welcome|(?:it is |it was )?(?:my|a) pleasure|any ?time`,
  `${WE} (?:completely |totally )?(?:understand|see)(?: (?:your|the) (?:frustration|concerns?))?|${WE_ARE} afraid`,
  `${WE} understand (?:how|that) (?:this is |it is )?(?:frustrating|upsetting)(?: (?:that|this|it) (?:is|must be|can be))?`,
  '(?:that is a )?(?:good|great) question|(?:nice|good|great|pleased) to (?:meet|hear from|see) you(?: again)?',
  '(?:have|enjoy) (?:a|an|the|your) (?:\\w+ )?(?:rest of (?:your|the) )?(?:day|evening|night|week|weekend|one)',
  'take care|see you(?: soon| later)?|good luck|all the best|(?:best|kind|warm) (?:regards|wishes)|regards|sincerely',
  '(?:just )?(?:one|a) (?:moment|second|minute)(?: please)?|(?:please )?(?:hold on|bear with me|wait(?: a moment)?)',
  '(?:i )?hope (?:this|that) help(?:s|ed)|(?:i )?hope you are (?:doing )?well|(?:just )?to (?:confirm|clarify|be sure)',
  `(?:${WE_ARE} )?${VERY}(?:glad|happy) (?:i could help|to hear (?:it|that))|i will do my best`,
);

const SERVICE =
  '(?:help|assist|check|look(?: into| up| (?:it|that|this) up)?|take a look|find|answer|verify|confirm|see|get started|proceed|continue)';

/** Openings whose object is free, as long as it holds no statement. */
export const OPENING = oneOf(
  `(?:many )?(?:thanks|thank you)(?: \\w+){0,3} for|${WE} ${VERY}appreciate|welcome to`,
  `(?:${WE_ARE} )?${VERY}sorry(?: (?:for|about|to hear|to keep)|$)|(?:my |our )?(?:sincere )?apologies(?: for|$)`,
  `${WE} ${VERY}(?:do )?apologi[sz]e(?: for|$)`,
  `(?:${WE_ARE} |${WE} (?:would|will) be )?${VERY}(?:happy|glad|here|ready) to ${SERVICE}`,
  `${WE} (?:can|could|will) (?:certainly |definitely |gladly )?${SERVICE}(?<!confirm|verify|see)|let me ${SERVICE}`,
  '(?:please |just )?(?:feel free|do not hesitate) to (?:ask|reach out|contact|let|get in touch)',
  '(?:please |kindly |just )?(?:let (?:me|us) know|(?:tell|give|send|show) (?:me|us)|provide|share|specify|clarify)',
  '(?:please|kindly) (?:confirm|describe|enter|verify|choose|select|reply|rephrase|repeat|try again)',
  `(?:could|can|would) you|${WE} (?:will |would |just |first |still |also ){0,2}need (?:your|you to|to (?:know|verify|confirm)|(?:a (?:bit|little|few) |some )?more|the)`,
  `${WE} (?:cannot|could not|(?:am|are|was|were) (?:unable|not able) to|will not be able to)`,
  `${WE} do not (?:know|have (?:access|(?:(?:that|this|the|any|enough) )?(?:information|details|answer|data)))`,
  `${WE_ARE} not (?:sure|certain)|(?:that|this) is (?:not something|outside (?:of )?what) i can`,
);

/** Lead-ins to a request or an offer. They are not small talk without one. */
export const PREAMBLE = oneOf(
  `(?:in order )?to (?:better )?${SERVICE}|to (?:process|locate|start|do)|before (?:i|we)|so (?:that )?(?:i|we) can`,
  '(?:if|should|when|once) (?:you|there is anything|there are any)|for (?:security|verification)',
);
