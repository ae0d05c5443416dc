// Read in the wrong charset, a text mixes letters that no one language has.

/** Each language's letters beyond ASCII. */
const ALPHABETS = Object.values({
  albanian: 'çë',
  catalan: 'àçèéíïòóúü',
  croatian: 'čćđšž',
  czech: 'áčďéěíňóřšťúůýž',
  danish: 'åæéø',
  dutch: 'áèéëíïóöü',
  esperanto: 'ĉĝĥĵŝŭ',
  estonian: 'äõöšüž',
  french: 'àâçèéêëîïôùûœ',
  german: 'äéößü',
  hungarian: 'áéíóöőúüű',
  icelandic: 'áæðéíóöúýþ',
  italian: 'àèéìòù',
  latvian: 'āčēģīķļņšūž',
  lithuanian: 'ąčęėįšųūž',
  maltese: 'àċèġħìòùż',
  polish: 'ąćęłńóśźż',
  portuguese: 'àáâãçéêíóôõú',
  romanian: 'ăâîşţșț',
  slovak: 'áäčďéíĺľňóôŕšťúýž',
  spanish: 'áéíñóúü',
  swedish: 'åäéö',
  turkish: 'âçğıİîöşü',
  vietnamese: 'àáăâđèéêíóôơùúư',

  belarusian: 'абвгдеёжзійклмнопрстуўфхцчшыьэюя',
  macedonian: 'абвгдѓежзѕијклљмнњопрстќуфхцчџш',
  russian: 'абвгдеёжзийклмнопрстуфхцчшщъыьэюя',
  serbian: 'абвгдђежзијклљмнњопрстћуфхцчџш',
  ukrainian: 'абвгґдеєжзиіїйклмнопрстуфхцчшщьюя',
}).map((letters) => new Set(letters + letters.toUpperCase()));

const LETTER = /(?![\0-\xbf])[\p{Script=Latin}\p{Script=Cyrillic}]/gu;

/** How many Latin and Cyrillic letters fall outside the alphabet that suits the text best. */
export function foreignLetters(text: string): number {
  const counts = new Map<string, number>();
  for (const letter of text.match(LETTER) ?? []) counts.set(letter, (counts.get(letter) ?? 0) + 1);
  let fewest = Infinity;
  for (const alphabet of ALPHABETS) {
    let foreign = 0;
    for (const [letter, count] of counts) if (!alphabet.has(letter)) foreign += count;
    fewest = Math.min(fewest, foreign);
  }
  return fewest;
}
