// The fields of a form for settings, drawn from their declarations. `read-fields.ts` reads them back.
import {
  DEFAULT_SETTINGS,
  flagOf,
  SETTING_GROUPS,
  SETTING_NAMES,
  SETTINGS,
  showSettings,
  type Declaration,
  type SettingName,
  type Settings,
} from '@crawlfleet/model';
import { html, type Content, type Html } from '../html.ts';
import { refusalNotice } from '../notices.ts';
import { options } from '../parts.ts';
import type { Refusal } from '../refusal.ts';
import { isWriteOnly, REMOVE, textOf, WAS } from './read-fields.ts';

export interface SettingsForm {
  settings: Settings;
  refusal?: Refusal;
}

const DEFAULTS = showSettings(DEFAULT_SETTINGS);

function control(name: SettingName, value: string, isRefused: boolean): Html {
  const { type, fromFile, group }: Declaration = SETTINGS[name];
  const shared = html`name="${name}" aria-describedby="${isRefused && 'refusal '}help-${name}"
  ${isRefused && html`aria-invalid="true" autofocus`}`;
  if (type.shape.kind === 'boolean')
    return html`<input type="checkbox" value="true" ${shared} ${value === 'true' && html`checked`} />`;
  if (type.shape.kind === 'choice') {
    return html`<select ${shared}>
      ${options(type.shape.choices, value)}
    </select>`;
  }
  const typed = html`${shared} autocomplete="off" spellcheck="false"`;
  if (type.shape.kind === 'list' || fromFile) {
    const hint = fromFile ? "The file's text" : 'One a line';
    return html`<textarea rows="2" placeholder="${hint}" ${typed}>${value}</textarea>`;
  }
  return html`<input
    value="${value}"
    placeholder="${textOf(DEFAULTS[name]) || (group === 'Limits' && 'No limit')}"
    ${typed}
  />`;
}

function storedSecret(name: SettingName, masked: string, isRemoved: boolean): Html {
  return html`<p class="help">Now <code>${masked.replaceAll('\n', ', ')}</code>. An empty field keeps that.</p>
    <label class="switch"
      ><input type="checkbox" name="${REMOVE}${name}" value="true" ${isRemoved && html`checked`} />Remove the stored
      ${SETTINGS[name].label.toLowerCase()}</label
    >`;
}

export function settingFields({ settings, refusal }: SettingsForm, names: SettingName[]): Html {
  const shown = showSettings(settings);
  const posted = refusal?.fields ?? {};
  const fields = names.map((name) => {
    const { label, help, type } = SETTINGS[name];
    const now = textOf(shown[name]);
    const was = posted[WAS + name];
    const value = isWriteOnly(name) ? '' : (posted[name] ?? (was === undefined ? now : 'false'));
    const input = control(name, value, refusal?.field === name);
    return html`<div class="field">
      ${type.shape.kind === 'boolean' ? html`<label class="switch">${input}${label}</label>` : html`<label>${label} ${input}</label>`}
      <p id="help-${name}" class="help">${help}. <code>${flagOf(name)}</code></p>
      ${isWriteOnly(name) ? now !== '' && storedSecret(name, now, REMOVE + name in posted) : html`<input type="hidden" name="${WAS}${name}" value="${was ?? now}" />`}
    </div>`;
  });
  return html`<div class="fields">${fields}</div>`;
}

/** Every setting but those that the form shows elsewhere. */
export function settingGroups(form: SettingsForm, except: SettingName[] = []): Content {
  return SETTING_GROUPS.map((group) => {
    const names = SETTING_NAMES.filter((name) => SETTINGS[name].group === group && !except.includes(name));
    return html`<fieldset>
      <legend>${group}</legend>
      ${settingFields(form, names)}
    </fieldset>`;
  });
}

export function settingsRefusal({ message, fields }: Refusal, address: string): Content {
  const lost = SETTING_NAMES.filter((name) => isWriteOnly(name) && fields[name]?.trim());
  const labels = lost.map((name) => SETTINGS[name].label).join(', ');
  return refusalNotice(
    labels ? `${message} Secrets and files are not shown, so fill in again: ${labels}.` : message,
    address,
  );
}
