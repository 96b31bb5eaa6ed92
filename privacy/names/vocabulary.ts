// What the published lists do not say: which English words are also names, and which words tell of a name nearby.

const words = (list: string) => list.trim().split(/\s+/);

/** Dictionary words that, with a capital, are nearly always a given name. */
export const MOSTLY_GIVEN = words(`
  alba basil ben beth bob bobby bonnie brad carl carol cliff dale dick dolly donna eve fanny gene glen hank harry
  hazel heather henry homer jack jay jean jenny jerry jill jimmy joe joey john johnny josh ken lance laura lee lily
  lulu maria marina martin matt mike molly morgan nancy nelson nick norma pam patty peggy peter polly ralph randy rex
  rick robin rod roger sally sam sherry sue tammy ted teddy terry tiffany toby tom tommy tony troy veronica victor warren`);

/** As often a word as a given name, so they count only with a surname or a cue. */
export const ALSO_GIVEN = words(`
  amber angel april art august autumn bill brandy brook bud candy chase christian chuck clay crystal daisy dawn dean don
  drew earl faith fern flora frank ginger grace grant guy harmony holly hope hunter iris ivy jade jasmine joy june kit mark mason
  max may melody mercy miles misty norm olive pat patience pearl penny poppy ray reed rich rob rocky rose rosemary ruby
  rusty sandy scarlet sky summer sunny trinity violet wade will willow`);

/** Dictionary words that, with a capital, are nearly always a surname. */
export const MOSTLY_SURNAMES = words('cooper cox fowler miller smith tanner turner weaver wheeler wright');

/** As often a word as a surname. */
export const ALSO_SURNAMES = words(`
  archer baker ball banks barber bass bell berry best bird bishop black bond booth bridges brewer brooks brown burns bush
  butler cannon carpenter castle chambers church cook crane cross day doe farmer field fields fisher ford foster fox frost
  fuller gardener gates gold good graves gray green grey hall hardy hill hood hunt king knight lamb lane little long love
  marsh marshal moon moss noble page park parks payer pierce pope porter potter powers price rice rivers sharp shepherd
  short singer snow sparks steel stone strong swift walker wall ward waters weeks wells west white winter wise wolf wood
  woods young`);

/** They join the parts of a name, in lower case. */
export const PARTICLES = words(
  'af al bin bint binti da das de del della den der di do dos du el ibn la le ten ter van von zu',
);

/** Never part of a name, though the list of names has many of them. */
export const FUNCTION_WORDS = words(`
  a about after again all also am an and any are as at be because been before both but by can could dear did do does each
  for from get got had has have he hello her here hey hi him his how i if in into is it its just let me more most must my
  no none nor not now null of off oh ok okay on once one only or other our out over per please re same see she should so
  some such than thank thanks that the their them then there these they this those to too two under until up us via was
  we were what when where which while who whom whose why with would yeah yes yet you your
  im ive id dont cant didnt doesnt isnt wont thats whats pls plz thx etc aka asap fyi lol
  hola gracias bonjour merci ciao grazie hallo danke guten anda hej tack tak olá obrigado obrigada
  mr mrs ms miss mx dr prof sir madam`);

/** Words that, after a name, make it the name of a place or a thing. */
export const THING_ENDINGS = words(`
  academy ag agency airlines airport airways associates ave avenue bank bay beach blvd boulevard bros cafe center centre
  city clinic co college company corp corporation county creek dairy drive farm farms foods foundation gmbh group
  highway holdings hospital hotel inc industries institute island islands labs llc llp ltd market motors mountain museum
  orchards partners plaza plc ranch rd restaurant river road school services solutions springs square st station store
  street systems technologies theatre township university valley
  award awards bridge building cheese cup disease grill institut library prize sauce show stadium syndrome tea temple
  tower universitet universität`);

/** Words that, before a name, make it the name of a place or a thing. */
export const THING_BEGINNINGS = words(`
  avenida avenue calle cape east fort ft hotel hurricane lake las los mount mt new north piazza port rio rua rue saint
  san santa santo sao são south st via west
  aeroporto aeropuerto aéroport air bad café estádio flughafen fundação hospital instituto monte museo museu musée plaza
  porto praça puerto restaurant sankt teatro universidad universidade università université vila villa`);

/** Proper nouns that the lists leave out or take for people, such as the illnesses that are named after one. */
export const THINGS = words(`
  alzheimer alzheimers asperger crohn hashimoto hodgkin huntington lyme parkinson parkinsons tourette
  jan feb mar apr jun jul aug sep sept oct nov dec
  mon tue tues wed thu thur thurs fri sat sun
  laguardia mercury venus mars jupiter saturn neptune pluto
  christmas easter halloween ramadan diwali
  alabama alaska arizona arkansas california carolina colorado connecticut dakota delaware florida hampshire hawaii idaho
  illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota mississippi missouri
  montana nebraska nevada ohio oklahoma oregon pennsylvania tennessee texas utah vermont virginia washington wisconsin
  wyoming alberta ontario quebec england scotland wales britain holland india africa america asia europe
  atlanta austin dallas florence houston jacksonville memphis miami milan nashville orlando portland valencia venice
  albany albuquerque cincinnati cleveland columbus fresno minneapolis oakland philadelphia sacramento tampa tucson tulsa
  african american arab asian australian brazilian british canadian egyptian european german indian mexican muslim scottish shia sunni swiss
  alexa claude gemini siri cassandra java jenkins json meta redis mercedes`).concat(
  'earl grey',
  'bloody mary',
  'granny smith',
);

/** The agent must be able to read these even where a person's name is expected. */
export const NOT_NAMES = words(`
  admin administrator agent anonymous assistant bot customer default example guest name required root string support
  system team test text unknown user varchar
  january february july september october november december monday tuesday wednesday thursday friday saturday sunday`);
