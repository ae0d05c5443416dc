// A site behind a sign-in form, with a token against forgery and sessions that last a number of requests.
import { text as bodyOf } from 'node:stream/consumers';
import { markup, page, redirect, reply, serveSite, text, type Route } from './site.ts';

export const PASSWORD = 'pa55 w&rd';
export const loginForm = (token = '', attributes = 'method=post action=/session') =>
  `<title>Sign in</title><form action=/find><input name=q></form><form ${attributes}>
   <input type=hidden name=token value="${token}"><input name=user><input type=password name=password><button>Go</button></form>`;

/** Each page has its path for a title. `turnAway` answers those who have no session. */
export async function serveMembersSite({
  links = ['/a', '/b'],
  lasts = Infinity,
  turnAway = redirect('/enter?next=1'),
  routes = {} as Record<string, Route>,
} = {}) {
  const state = { password: PASSWORD, posts: 0, sessions: new Map<string, number>() };
  const tokens = new Set<string>();
  const site = await serveSite({
    '/session': async (response, request, visit) => {
      state.posts++;
      const form = new URLSearchParams(await bodyOf(request));
      const isRight = form.get('user') === 'clerk' && form.get('password') === state.password;
      if (!tokens.delete(form.get('token')!) || !isRight) return redirect('/enter?failed')(response, request, visit);
      state.sessions.set(`s3ss${visit}`, lasts);
      reply(303, { location: '/', 'set-cookie': `auth=s3ss${visit}; HttpOnly` })(response, request, visit);
    },
    '*': (response, request, visit) => {
      const path = request.url!;
      if (path.startsWith('/enter')) {
        const token = `t${site.requests.length}`;
        tokens.add(token);
        return text(loginForm(token))(response, request, visit);
      }
      const session = /auth=(\w+)/.exec(request.headers.cookie ?? '')?.[1] ?? '';
      const left = state.sessions.get(session) ?? 0;
      state.sessions.set(session, left - 1);
      const own = path === '/' ? text(markup(path, ...links, '/logout')) : page(path);
      (left > 0 ? own : turnAway)(response, request, visit);
    },
    ...routes,
  });
  const login = (password = PASSWORD) => ({
    login: `${site.origin}/enter`,
    loginField: ['user=clerk', `password=${password}`],
  });
  return Object.assign(state, { site, seed: site.seed, origin: site.origin, login });
}
