// The site of the fixture `seed-passwords.sql.gz`. It is its own proxy, so that its URLs need no fixed port.
import { markup, redirect, reply, serveSite, text, type Route } from './site.ts';

export const GUARDED = 'http://guarded.localhost';
export const GUARDED_SEED = 'http://ann:hunter%402@guarded.localhost/';
export const AUTHORIZATION = `Basic ${btoa('ann:hunter@2')}`;
export const SECRETS = new RegExp(`hunter|l1vesession|${AUTHORIZATION.slice(6)}`);

const page = (title: string, ...links: string[]) =>
  text(`<link rel=canonical href="">${markup(`Page ${title}`, ...links)}`, 'text/html', {
    'set-cookie': 'sid=l1vesession; Path=/',
  });

const ROUTES: Record<string, Route> = {
  '/': page('home', `${GUARDED}/a`, 'a', 'moved', `${GUARDED}/c`, 'http://else.localhost/', '//x:y@else.localhost/'),
  '/a': page('a', 'c', `${GUARDED}/`, '//eve:other@guarded.localhost/a'),
  '/moved': redirect('//ann:hunter%402@guarded.localhost/b'),
  '/b': page('b', 'd'),
  '/c': page('c'),
  '/d': page('d'),
};

export const serveGuardedSite = () =>
  serveSite({
    '*': (response, request, visit) => {
      const route = ROUTES[new URL(request.url!).pathname];
      const isRefused = route && request.headers.authorization !== AUTHORIZATION;
      return (isRefused ? reply(401) : (route ?? reply(404)))(response, request, visit);
    },
  });
