/** A sample site: each title is a place and a topic. */
export interface SampleSite {
  lang: string;
  charset: string;
  /** What its header claims, rightly or not. */
  label: string | null;
  places: string[];
  topics: string[];
  joiner: string;
  text: string;
}

const site = (
  lang: string,
  charset: string,
  label: string | null,
  joiner: string,
  [places = '', topics = '', text = '']: string[],
): SampleSite => ({ lang, charset, label, joiner, places: places.split('|'), topics: topics.split('|'), text });

export const SAMPLE_SITES = [
  site('en', 'utf-8', 'utf-8', ': ', [
    'Harbour|Old town|Lighthouse|Market square|River walk|North beach|Castle hill|Botanic garden|Railway museum|Ferry pier',
    'opening hours|a short history|how to get there|where to eat|winter events|maps and routes|for children|in photographs',
    'This guide tells you what to see, when to come and how to find your way around the town.',
  ]),
  site('zh-Hans', 'gbk', null, '', [
    '图书馆|博物馆|植物园|火车站|老城区|天文台|海洋公园|美术馆',
    '开放时间|历史简介|交通指南|冬季活动|参观须知|常见问题|导览地图|最新消息',
    '这份指南介绍城市里值得参观的地方，以及开放时间和交通方式，欢迎大家前来游览。',
  ]),
  site('zh-Hant', 'big5', 'big5', '', [
    '圖書館|博物館|植物園|火車站|老街|天文臺|夜市',
    '開放時間|歷史簡介|交通指南|冬季活動|參觀須知|常見問題',
    '這份指南介紹城市裡值得參觀的地方，以及開放時間和交通方式，歡迎大家前來遊覽。',
  ]),
  site('ja', 'shift_jis', 'iso-8859-1', 'の', [
    '図書館|博物館|港|商店街|温泉|動物園',
    '営業時間|歴史|アクセス|冬のイベント|お知らせ|よくある質問',
    'このガイドでは、町の見どころと営業時間、行き方をご案内しています。ぜひお越しください。',
  ]),
  site('ru', 'koi8-r', null, ': ', [
    'Библиотека|Музей|Гавань|Старый город|Вокзал|Зоопарк',
    'часы работы|краткая история|как добраться|зимние праздники|новости',
    'Этот путеводитель рассказывает, что стоит посмотреть в городе и как туда добраться.',
  ]),
  site('de', 'windows-1252', 'utf-8', ' – ', [
    'Bücherei|Fährhafen|Schloßgarten|Rathaus|Mühle',
    'Öffnungszeiten|Geschichte|Führungen|Anfahrt|Für Kinder',
    'Dieser Führer erklärt, was es in der Stadt zu sehen gibt und wann die Häuser geöffnet sind.',
  ]),
];
