import { operations, reloadCrawl, type Crawl } from '@crawlfleet/client';
import { flagOf, settingsAffecting, type SettingName } from '@crawlfleet/model';
import type { App, Context } from '../../context.ts';
import { html } from '../html.ts';
import { sendPage, type View } from '../layout.ts';
import { redirectWithNotice } from '../notices.ts';
import { crawlPath } from '../parts.ts';
import { formFields, refusalOf, type Refusal } from '../refusal.ts';
import { settingGroups, settingsRefusal } from './fields.ts';
import { editedSettings } from './read-fields.ts';

function settingsView({ name, settings }: Crawl, refusal?: Refusal): View {
  const address = crawlPath(name, '/settings');
  const body = html`<p><a href="${crawlPath(name)}">← ${name}</a></p>
    <h1>Settings</h1>
    <div id="settings" data-live>
      <form class="card" method="post" action="${address}" ${refusal && html`data-edited`}>
        <p class="muted">Only the fields that you edit are saved. One that you empty goes back to its default.</p>
        ${settingGroups({ settings, refusal })}
        <div class="row save"><button class="primary">Save</button>${refusal && settingsRefusal(refusal, address)}</div>
      </form>
    </div>`;
  return { title: `Settings of ${name}`, section: '/', body };
}

function changeNotice(before: Crawl, after: Crawl, changed: SettingName[]): string[] {
  if (changed.length === 0) return ['No setting was changed.'];
  const sentences = [`Changed ${changed.map(flagOf).join(', ')}.`];
  if (before.state === 'finished' && after.state === 'running') sentences.push('The crawl was reopened.');
  if (before.state === 'paused')
    sentences.push(after.state === 'paused' ? 'The crawl stays paused until it is resumed.' : 'The crawl goes on.');
  if (settingsAffecting('reading').some((name) => changed.includes(name)))
    sentences.push(`\`crawlfleet reparse ${after.name}\` reads the stored pages again with the new settings.`);
  return sentences;
}

export function addSettingsRoutes(app: App, context: Context): void {
  app.get('/crawls/:name/settings', ({ crawl }, reply) => sendPage(reply, context, settingsView(crawl)));

  app.post('/crawls/:name/settings', { schema: { body: formFields } }, async ({ crawl, body }, reply) => {
    try {
      const { changed } = await operations.set(context, crawl, editedSettings(body));
      const notice = changeNotice(crawl, await reloadCrawl(context, crawl), changed);
      return redirectWithNotice(reply, crawlPath(crawl.name), notice);
    } catch (error) {
      const refusal = refusalOf(error, body);
      return sendPage(reply.code(refusal.status), context, settingsView(crawl, refusal));
    }
  });
}
