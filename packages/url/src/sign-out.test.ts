import { expect, test } from 'vitest';
import { isSignOutLabel, isSignOutUrl } from './sign-out.ts';

const signsOut = (path: string) => isSignOutUrl(`http://logout.test${path}`);

test('knows a sign-out URL by a whole segment or parameter', () => {
  const paths = `/logout /users/sign_out /Account/LogOff /logout.php?t=1 /sign-out/ /logout;jsessionid=1 /logout/3f9a
    /my-account/customer-logout/ /wp-login.php?action=logout /doku.php?id=a&do=logout /?logout /?logout=1 /?/logout
    /?q=user/logout /?route=account%2Flogout /?task=user.logout /index.php?title=Special%3AUserLogout`.split(/\s+/);
  expect(paths.filter((path) => !signsOut(path))).toEqual([]);
});

test('a page about signing out is not one', () => {
  const paths = `/ /blog/how-to-log-out /logout-considered-harmful /catalogout /blogoffers /logout.png /search?q=logout
    /?tag=sign-out /doku.php?id=wiki:logout /?logout=false /?text=why+logout+fails`.split(/\s+/);
  expect(paths.filter(signsOut)).toEqual([]);
});

test('knows a label that says no more than "Sign out"', () => {
  const labels = [
    'Sign out',
    '[LOG-OFF]',
    '→ Logout (ann)',
    'exit_to_app Log out',
    'Se déconnecter',
    '退出登录',
    'Выйти',
  ];
  const others = ['How to sign out', 'Logout fails on Safari', 'Log out?', 'Sign in', 'Sign outline', '退出机制', ''];
  expect([...labels, ...others].filter(isSignOutLabel)).toEqual(labels);
});
