import { fold } from './fold.ts';
import type { Language } from './language.ts';

const LISTS: Record<Language, string> = {
  de: 'am an auf aus bei das dem den der des die ein eine einen einer es für ich im in ist man mit nicht oder sind und von was wie zu zum zur',
  en: 'a about an and are as at be but by can do does for from how i if in into is it my no not of on or that the their there these this to was what when where which who why will with you your',
  es: 'a al como con cual de del el en es la las lo los no o para por que se son su un una y',
  fr: 'à au aux avec ce comment d dans de des du en est et il je l la le les ne ou par pas pour qu que qui sur un une',
  it: 'a al che come con da del della di e gli i il in l la le lo non o per si su un una',
  nl: 'aan dat de die een en het hoe ik in is met niet of op te van voor wat zijn',
  pt: 'a ao as com como da das de do dos e em na não no o os ou para por que se um uma',
  ru: 'а в для же и из к как на не о от по с у что это',
  sv: 'att av den det en ett för hur i inte jag med och om på som till vad är',
};

const STOP_WORDS = new Map(Object.entries(LISTS).map(([language, list]) => [language, list.split(' ').map(fold)]));

/** Articles, prepositions and the like, folded. */
export const stopWordsOf = (language: Language): string[] => STOP_WORDS.get(language) ?? [];
