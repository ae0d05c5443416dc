import { allBans, crawlHosts, crawlReport, flowOf, hasDocuments, loginStatus, type Crawl } from '@crawlfleet/client';
import type { Context } from '../context.ts';
import { awayCard } from './crawl/away.ts';
import { breakdowns } from './crawl/breakdowns.ts';
import { charts } from './crawl/charts.ts';
import { exportCard } from './crawl/export.ts';
import { hostsCard, MAX_LISTED } from './crawl/hosts.ts';
import { limitForm } from './crawl/limit.ts';
import { loginCard } from './crawl/login.ts';
import { overview } from './crawl/overview.ts';
import { resultsCard } from './crawl/results.ts';
import { seedsCard } from './crawl/seeds.ts';
import { settingsCard } from './crawl/settings.ts';
import { warningCards } from './crawl/warnings.ts';
import { html } from './html.ts';
import type { View } from './layout.ts';
import { refusalNotice, stateAttribute } from './notices.ts';
import { card, crawlPath } from './parts.ts';
import type { Refusal } from './refusal.ts';
import { reportsSection } from './report-view.ts';
import { webhookCard } from './webhook-view.ts';
import { whyForm } from './why-view.ts';

/** A crawl's page. Each section has a file in `crawl/`. */
export async function crawlPage(context: Context, crawl: Crawl, refusal?: Refusal): Promise<View> {
  const [report, hosts, bans, login] = await Promise.all([
    crawlReport(context, crawl),
    crawlHosts(context, crawl),
    allBans(context, crawl, { limit: MAX_LISTED }),
    loginStatus(context, crawl),
  ]);
  const { name } = report;
  const flow = report.state === 'running' ? await flowOf(context, crawl) : undefined;
  const documents = (crawl.settings.documents || report.counts.skipped > 0) && (await hasDocuments(context, crawl));
  const body = html`${refusal && refusalNotice(refusal.message, crawlPath(name))}
    <div id="overview" class="stack" data-live ${stateAttribute(report)}>
      ${overview(report, flow)} ${limitForm(report)} ${awayCard(report)} ${loginCard(report, login)}
      ${warningCards(crawl, report)}
    </div>
    ${charts(report)} ${reportsSection(name)}
    <div id="details" class="stack" data-live>
      ${resultsCard(crawl, report, documents)} ${breakdowns(report)} ${webhookCard(report)}
      ${hostsCard(report, hosts, bans)}
    </div>
    <div class="columns">
      ${card('Why is a page missing?', whyForm(name))}
      <div id="seeds" class="fills" data-live>${seedsCard(report, refusal?.fields['seeds'])}</div>
      ${exportCard(report)}
    </div>
    <div id="settings" data-live>${settingsCard(report)}</div>`;
  return { title: name, section: '/', body };
}
