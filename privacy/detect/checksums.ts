export function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const digit = (digits.charCodeAt(digits.length - 1 - place) - 48) * (1 + (place % 2));
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 === 0;
}

/** ISO 7064 MOD 97-10, over an IBAN without spaces. */
export function passesIbanCheck(iban: string): boolean {
  let rest = 0;
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = Number.parseInt(character, 36);
    rest = (rest * (value > 9 ? 100 : 10) + value) % 97;
  }
  return rest === 1;
}

/** Spain's DNI, and its NIE, whose first letter stands for a digit. */
export function passesDniCheck(id: string): boolean {
  const number = id.replace(/^[XYZ]/, (letter) => String('XYZ'.indexOf(letter))).replace(/\D/g, '');
  return id.at(-1) === 'TRWAGMYFPDXBNJZSQVHLCKE'[Number(number) % 23];
}

/** ISO 7064 MOD 11-2, which China's resident ID uses. */
export function passesMod11Check(id: string): boolean {
  return [...id].reduce((rest, character) => (rest * 2 + (character === 'X' ? 10 : Number(character))) % 11, 0) === 1;
}
