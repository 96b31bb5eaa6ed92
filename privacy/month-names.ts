// Written by scripts/month-names.mjs from CLDR 48.0, © Unicode, Inc., under the Unicode License v3.
export const MONTH_NAMES = [
  'january|januar|enero|janeiro|janvier|gennaio|januari|tammikuuta|stycznia|ledna|januára|január|ianuarie|ocak|января|січня|ιανουαρίου|يناير|ינואר|जनवरी|jan|ene|janv|gen|1|sty|ian|oca|янв|січ|ιαν|ינו׳|जन॰',
  'february|februar|febrero|fevereiro|février|febbraio|februari|helmikuuta|lutego|února|februára|február|februarie|şubat|февраля|лютого|φεβρουαρίου|فبراير|פברואר|फ़रवरी|feb|fev|févr|2|lut|febr|şub|февр|лют|φεβ|פבר׳|फ़र॰',
  'march|märz|marzo|março|mars|maart|marts|maaliskuuta|marca|března|március|martie|mart|maret|марта|березня|μαρτίου|مارس|מרץ|मार्च|mar|mrt|3|márc|мар|бер|μαρ',
  'april|abril|avril|aprile|huhtikuuta|kwietnia|dubna|apríla|április|aprilie|nisan|апреля|квітня|απριλίου|أبريل|אפריל|अप्रैल|apr|abr|avr|4|kwi|ápr|nis|апр|квіт|απρ|אפר׳',
  'may|mai|mayo|maio|maggio|mei|maj|toukokuuta|maja|května|mája|május|mayıs|мая|травня|μαΐου|مايو|מאי|मई|mag|5|máj|трав|μαΐ',
  'june|juni|junio|junho|juin|giugno|kesäkuuta|czerwca|června|júna|június|iunie|haziran|июня|червня|ιουνίου|يونيو|יוני|जून|jun|giu|6|cze|jún|iun|haz|июн|черв|ιουν',
  'july|juli|julio|julho|juillet|luglio|heinäkuuta|lipca|července|júla|július|iulie|temmuz|июля|липня|ιουλίου|يوليو|יולי|जुलाई|jul|juil|lug|7|lip|júl|iul|tem|июл|лип|ιουλ|जुल॰',
  'august|agosto|août|augustus|augusti|elokuuta|sierpnia|srpna|augusta|augusztus|ağustos|agustus|августа|серпня|αυγούστου|أغسطس|אוגוסט|अगस्त|aug|ago|8|sie|ağu|agu|авг|серп|αυγ|אוג׳|अग॰',
  'sept|september|septiembre|setembro|septembre|settembre|syyskuuta|września|září|septembra|szeptember|septembrie|eylül|сентября|вересня|σεπτεμβρίου|سبتمبر|ספטמבר|सितंबर|sep|set|9|wrz|szept|eyl|сент|вер|σεπ|ספט׳|सित॰',
  'october|oktober|octubre|outubro|octobre|ottobre|lokakuuta|października|října|októbra|október|octombrie|ekim|октября|жовтня|οκτωβρίου|أكتوبر|אוקטובר|अक्टूबर|oct|okt|out|ott|10|paź|eki|окт|жовт|οκτ|אוק׳|अक्टू॰',
  'november|noviembre|novembro|novembre|marraskuuta|listopada|listopadu|novembra|noiembrie|kasım|ноября|листопада|νοεμβρίου|نوفمبر|נובמבר|नवंबर|nov|11|lis|kas|нояб|лист|νοε|נוב׳|नव॰',
  'december|dezember|diciembre|dezembro|décembre|dicembre|desember|joulukuuta|grudnia|prosince|decembra|decembrie|aralık|декабря|грудня|δεκεμβρίου|ديسمبر|דצמבר|दिसंबर|dec|dez|dic|déc|des|12|gru|ara|дек|груд|δεκ|דצמ׳|दिस॰',
];
