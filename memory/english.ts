const listOf = (words: string) => words.trim().split(/\s+/);

/** The library's list lacks "a" and has "may", which is a month too. */
export const STOP_WORDS = new Set(
  listOf(`
    a about above after again against all also am an and any are as at be because been before being below between both
    but by can could did do does doing done down during each few for from further had has have having he her here hers
    herself him himself his how i if in into is it its itself just me might more most must my myself no nor not of off
    on once only or other our ours ourselves out over own same shall she should so some such than that the their theirs
    them themselves then there these they this those through to too under until up us very was we were what when where
    which while who whom whose why will with would you your yours yourself yourselves`),
);

/** Words that count towards a score, but do not make a memory relevant or worth keeping. */
export const VAGUE_WORDS = new Set(
  listOf(`
    always anything ask bad best better come day even ever everything fine get give go good great hello help hey hi keep
    kind know last let like look lot make many much need never new next nice nothing now ok okay one please put really
    right say see something sorry still sure take tell thank thing think time today try use want way well yeah yes`),
);

/** The irregular forms that a stemmer misses, each after its base form. */
export const BASE_FORMS = new Map(
  listOf(`
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught child:children
    choose:chose,chosen come:came deal:dealt draw:drew,drawn drink:drank,drunk drive:drove,driven eat:ate,eaten
    fall:fell,fallen feed:fed feel:felt fight:fought find:found fly:flew,flown foot:feet forget:forgot,forgotten
    freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hear:heard hide:hid,hidden
    hold:held keep:kept know:knew,known lead:led lend:lent lose:lost make:made man:men mean:meant meet:met mouse:mice
    pay:paid person:people ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent shoot:shot
    sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam
    take:took,taken teach:taught tell:told think:thought throw:threw,thrown tooth:teeth understand:understood
    wake:woke,woken wear:wore,worn win:won withdraw:withdrew,withdrawn woman:women write:wrote,written`).flatMap(
    (entry) => {
      const [base = '', ...forms] = entry.split(/[:,]/);
      return forms.map((form) => [form, base] as const);
    },
  ),
);
