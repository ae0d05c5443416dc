import { startingSettings, type Context } from '@crawlfleet/client';
import { MAX_NAME_LENGTH, SETTING_NAMES, type SettingName } from '@crawlfleet/model';
import { html, type Html } from './html.ts';
import type { Refusal } from './refusal.ts';
import { settingFields, settingGroups, settingsRefusal, type SettingsForm } from './settings/fields.ts';
import { isEdited } from './settings/read-fields.ts';

export type StartForm = SettingsForm;

const USUAL: SettingName[] = ['scope', 'maxPages', 'maxDepth', 'delay'];

export function startFormOf(context: Context, refusal?: Refusal): StartForm {
  return { settings: startingSettings(context), refusal };
}

export function startForm(form: StartForm): Html {
  const { refusal } = form;
  const { fields = {}, field } = refusal ?? {};
  const isOpen = SETTING_NAMES.some((name) => !USUAL.includes(name) && isEdited(name, fields));
  const marked = (name: string): Html | false =>
    field === name && html`aria-invalid="true" aria-describedby="refusal" autofocus`;
  return html`<form id="start" class="card" method="post" action="/crawls">
    <h2>Start a crawl</h2>
    ${refusal && settingsRefusal(refusal, '/')}
    <div class="row top">
      <label class="grows"
        >Seeds, one URL a line
        <textarea name="seeds" rows="2" placeholder="https://example.org" required ${marked('seeds')}>
${fields['seeds']}</textarea>
      </label>
      <label
        >Name
        <input
          name="name"
          value="${fields['name']}"
          placeholder="From the seeds"
          maxlength="${MAX_NAME_LENGTH}"
          ${marked('name')}
      /></label>
    </div>
    ${settingFields(form, USUAL)}
    <details ${isOpen && html`open`}>
      <summary>All settings</summary>
      <div class="stack">${settingGroups(form, USUAL)}</div>
    </details>
    <div class="row"><button class="primary">Start</button></div>
  </form>`;
}
