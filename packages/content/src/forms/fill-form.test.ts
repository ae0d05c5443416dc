import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import { describe, expect, it } from 'vitest';
import { PageDocument } from '../document.ts';
import { fillForm } from './fill-form.ts';

function fill(markup, values?, options?, charset = 'utf-8') {
  const headers = [['Content-Type', `text/html; charset=${charset}`]];
  const capture = { url: 'https://shop.example/a/b?c=1', status: 200, headers, body: Buffer.from(markup) };
  return fillForm(PageDocument.unconverted(new Body(capture as never, DEFAULT_SETTINGS)), 'form', values, options);
}
const query = (controls, values?, options?) =>
  new URL(fill(`<form>${controls}</form>`, values, options).url).search.slice(1);

describe('a form', () => {
  it.each([
    ['<input type=hidden name=a value="x y&"><input name=b><input value=c>', 'a=x+y%26&b='],
    ['<input type=checkbox name=a checked><input type=checkbox name=b value=1>', 'a=on'],
    ['<input type=radio name=a value=1 checked><input type=radio name=a value=2 checked>', 'a=2'],
    ['<select name=a><option disabled>x<option> y  z </select>', 'a=y+z'],
    ['<select name=a><option disabled selected>x<option>y</select>', ''],
    ['<select name=a multiple><option selected>x<option>y<option selected value=3>z</select>', 'a=x&a=3'],
    ['<textarea name=a>\nx\ny</textarea>', 'a=x%0D%0Ay'],
    ['<input name=a disabled><fieldset disabled><legend><input name=b></legend><input name=c></fieldset>', 'b='],
    [
      '<input type=reset name=r><button type=button name=b></button><button name=a value=1></button><button name=c>',
      'a=1',
    ],
    ['<input type=image name=go>', 'go.x=0&go.y=0'],
    ['<input type=hidden name=_charset_><template><input name=t></template>', '_charset_=UTF-8'],
  ])('sends %s as %s', (controls, sent) => expect(query(controls)).toBe(sent));

  it('owns controls by the form attribute, and in a table', () => {
    expect(fill('<input name=a form=f><form id=f><input name=b form=g><input name=c></form>').url).toMatch(/\?a=&c=$/);
    expect(fill('<table><form><tr><td><input name=a></td></tr></form></table><input name=b>').url).toMatch(/\?a=$/);
  });

  it('takes values', () => {
    const controls = `<input name=q value=old><select name=s><option value=1>One<option value=2>Two</select>
      <input type=hidden name=k value=0><input type=checkbox name=k value=1><input name=gone>
      <input type=checkbox name=t value=x checked><input type=checkbox name=t value=y>
      <button name=do value=a></button><button name=do value=b></button>`;
    expect(query(controls, { q: 5, s: 'Two', k: true, gone: null, t: ['y'], do: 'b' })).toBe(
      'q=5&s=2&k=0&k=1&t=y&do=b',
    );
    expect(query(controls, {}, { submit: false })).toBe('q=old&s=1&k=0&gone=&t=x');
  });

  it('follows <base>, except with no action, and the pressed button', () => {
    expect(fill('<base href=/z/><form action="go?old#x"><input name=a>').url).toBe('https://shop.example/z/go?a=');
    expect(fill('<base href=/z/><form method=POST>').url).toBe('https://shop.example/a/b?c=1');
    const markup = '<form><button></button><button id=b formmethod=post formaction=//other.example/>';
    expect(fill(markup, {}, { submit: '#b' })).toMatchObject({
      url: 'https://other.example/',
      method: 'POST',
      headers: { Origin: 'https://shop.example', Referer: 'https://shop.example/' },
    });
  });

  it("is sent in the page's charset, or its own", () => {
    expect(fill('<form><input name=a>', { a: 'é日' }, {}, 'latin1').url).toMatch(/a=%E9%26%2326085%3B$/);
    expect(fill('<form accept-charset="x shift_jis"><input name=a>', { a: '日' }).url).toMatch(/a=%93%FA$/);
  });

  it('makes multipart that another parser reads, the same each time', async () => {
    const markup = '<form method=post enctype=multipart/form-data><input name=a><input type=file name=f>';
    const { headers, body } = fill(markup, { a: 'é %41"' });
    const read = await new Response(Buffer.from(body!), { headers }).formData();
    expect([read.get('a'), read.has('f')]).toEqual(['é %41"', true]);
    expect(fill(markup, { a: 'é %41"' }).body).toEqual(body);
  });

  it.each([
    ['<p>', {}, 'No form matches "form"; the page has 0.'],
    ['<form><input name=a>', { b: 1 }, 'The form has no field "b"; it has "a".'],
    ['<form><input name=a disabled>', { a: 1 }, 'is disabled'],
    ['<form><input name=a>', { a: [1, 2] }, 'more values than it takes'],
    ['<form><select name=a><option>x</select>', { a: 'y' }, 'has no such choice; it has "x"'],
    ['<form action="javascript:go()">', {}, 'not an http or https URL'],
  ])('says what is wrong with %s', (markup, values, message) => expect(() => fill(markup, values)).toThrow(message));
});
