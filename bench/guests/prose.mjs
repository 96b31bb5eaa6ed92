const FILLER = 'The parcel left the depot on time, and the driver found nobody at home. '.repeat(15_000);

/** Text that differs with `page`, and has one value to mask. */
export const prose = (page, chars) => `Page ${page}, from buyer${page}@example.com. ${FILLER}`.slice(0, chars);
