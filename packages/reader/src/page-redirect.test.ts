import { expect, test } from 'vitest';
import { ORIGIN, pathsOf, read } from './test-pages.ts';

const TEXT = `<p>${'word '.repeat(100)}`;
const GO = '<script>location = "/new"</script>';
const refresh = (content) => `<meta http-equiv=refresh content="${content}">`;

test.each([
  'window.location.href = "/new";',
  "top.location.replace('\\/n\\u0065w')",
  '<!--\n/* moved */ document.location = `../new` // for good\n//-->',
  'location.assign("/new" + location.hash)',
  'window.onload = function () { self.location.href = "/new"; };',
  'setTimeout(() => location.replace("/new"), 3000)',
  '"use strict"; location.replace("/old"); location.href = "/new"',
  'var url = "/new";\nwindow.location.replace(url + location.hash);',
  '(function () { location.replace("/new") })();',
  String.raw`window.setTimeout('location.href=\'/new\'', 5 * 1000)`,
  'function go() { location = "/new" }\nsetTimeout(go, 3e3)',
  'const go = () => { location = "/new" }; setTimeout("go()", 10)',
  'addEventListener("load", (event) => { setTimeout(function () { location = "/new"; }, 500); }, false);',
  'document.addEventListener("DOMContentLoaded", () => location.assign("/new"))',
])('%j is a redirect', async (script) => {
  const page = await read(`<script src=/stats></script><script>${script}</script>Moved <a href=/new>here</a>`);
  expect(page).toMatchObject({ redirect: { url: `${ORIGIN}/new`, by: 'script' }, links: [`${ORIGIN}/new`] });
});

test.each([
  '<script>if (isPhone) location.href = "/new"</script>',
  '<script>function go() { location.href = "/new" }</script>',
  '<script>location.href = "/n" + "ew"</script>',
  '<script>location.href = `/${language}`</script>',
  '<script>var url = "/new"; location.href = other</script>',
  '<script>var url = "/new"; location.href = url + language</script>',
  '<script>// location.href = "/new"</script>',
  '<script>location.href = "#/home"</script>',
  '<script>setTimeout(() => location.replace("/new"), 600000)</script>',
  '<script>setTimeout("location = \'/new\'", 20 * 60 * 1000)</script>',
  '<script>addEventListener("click", () => location.assign("/new"))</script>',
  '<script>image.onload = () => location.assign("/new")</script>',
  '<body onload="if (isPhone) location = \'/new\'">',
  '<script type=text/template>location = "/new"</script>',
  `<template>${GO}</template>`,
  GO + TEXT,
  `${GO}<a href=/other>`,
  `${GO}<meta name=robots content=nofollow>`,
  refresh('600; url=http://other.test/'),
  refresh('5; url=/slide-2'),
  refresh('0; url=/new') + TEXT,
  `<noscript>${refresh('0; url=http://other.test/')}</noscript>`,
])('%j is no redirect', async (html) => {
  expect((await read(html)).redirect).toBeUndefined();
});

test.each([
  `<body onload="location.href='/new'">`,
  `<body onload="javascript:setTimeout(&quot;location='/new'&quot;, 2000);">`,
  '<script>function go() { location.replace("/new"); }</script><body onload="go()">',
  '<script>setTimeout(function () { location = "/new" }, 3000)</script>',
])('%j redirects a bare page, and is a link of one with content', async (html) => {
  const links = [`${ORIGIN}/new`];
  expect(await read(html)).toMatchObject({ links, redirect: { url: links[0], by: 'script' } });
  const page = await read(html + TEXT);
  expect([page.links, page.redirect]).toEqual([links, undefined]);
});

test('a refresh to another host is a redirect, whatever else the page holds', async () => {
  const redirect = { url: 'http://other.test/', by: 'refresh' };
  expect(await read(refresh('5; url=//other.test') + TEXT)).toMatchObject({ redirect });
  expect(await read(TEXT, { headers: [['Refresh', '0;url=//other.test']] })).toMatchObject({ redirect });
});

test('follows next, prev and hreflang in the head and in headers', async () => {
  const html =
    '<link rel="Next prefetch" href=/1><link rel=prev href=/2><link rel=alternate hreflang=de href=/3>' +
    '<link rel=alternate media=print href=/no><link rel=alternate hreflang=de type=application/rss+xml href=/no>' +
    '<link rel=sitemap href=/map>';
  const headers = [['Link', '</4>; title="a, b"; rel="next", </no>; rel=preload, </5>; rel=alternate; hreflang=fr']];
  const page = await read(html, { headers });
  expect([pathsOf(page.links), page.sitemaps]).toEqual([['/1', '/2', '/3', '/4', '/5'], []]);
  expect(pathsOf((await read('%PDF-1.4', { headers })).links)).toEqual(['/4', '/5']);
  expect(pathsOf((await read(html, { sitemaps: true })).sitemaps)).toEqual(['/map']);
});
