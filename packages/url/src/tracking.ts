/** Parameters that tell advertisers and mailing lists where a visitor came from, and never name a page. */
const CAMPAIGN_PARAMS = (
  'utm_* UTM_* mtm_* pk_campaign pk_kwd pk_source pk_medium hsa_* fbclid gclid gclsrc gad_source gad_campaignid gbraid ' +
  'wbraid dclid srsltid _ga _gl msclkid yclid ysclid twclid ttclid li_fat_id igshid igsh mc_cid mc_eid mkt_tok _hsenc ' +
  '_hsmi __hstc __hssc __hsfp hsCtaTracking vero_id vero_conv oly_anon_id oly_enc_id _openstat s_kwcid'
).split(' ');

/** WordPress's "Reply" and "Share" links lead back to their article. Another value of `share` may name a page. */
const SERVICES =
  'facebook twitter x linkedin pinterest reddit tumblr pocket telegram mastodon bluesky threads email jetpack-whatsapp';
const TRACKING_PARAMS = [...CAMPAIGN_PARAMS, 'replytocom', ...SERVICES.split(' ').map((service) => `share=${service}`)];

const TRACKING = new RegExp(`^(?:${TRACKING_PARAMS.join('|').replaceAll('*', '\\w+')})(?:=|$)`, 'i');

/** Takes `name=value`. */
export const isTracking = (pair: string): boolean => TRACKING.test(pair);

const withTracking = new WeakMap<string[], string[]>();

/** The parameters that a crawl removes from its URLs, as `resolveUrl` takes them. The same settings give the same list. */
export function strippedParams(settings: { stripParam: string[]; keepTrackingParams: boolean }): string[] {
  const { stripParam } = settings;
  if (settings.keepTrackingParams) return stripParam;
  let names = withTracking.get(stripParam);
  if (!names) withTracking.set(stripParam, (names = [...stripParam, ...TRACKING_PARAMS]));
  return names;
}
