import { expect, test } from 'vitest';
import { isAllowedAddress, isPrivateAddress } from './address.ts';
import { hostOf, resolveUrl } from './url.ts';

test('tells private addresses from public ones', () => {
  const closed =
    '127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::'.split(
      ' ',
    );
  const open = '93.184.216.34 172.32.0.1 198.18.0.1 198.19.255.255 2606:2800::1 ::ffff:93.184.216.34'.split(' ');
  expect([...closed, ...open].filter(isPrivateAddress)).toEqual(closed);
});

test.each(['2130706433', '0x7f.1', '0177.0.0.1', '127.1', '１２７。０。０。１', '127.0.0.1.'])(
  '%s is written 127.0.0.1 before it is judged',
  (host) => {
    expect(hostOf(resolveUrl(`http://${host}/`) as string)).toBe('127.0.0.1');
  },
);

test('a range allows only itself', () => {
  const settings = { allowPrivate: false, allowAddress: ['10.1.0.0/16'] };
  expect(['10.1.2.3', '10.2.0.1', '::1'].filter((address) => isAllowedAddress('a.test', address, settings))).toEqual([
    '10.1.2.3',
  ]);
});

test.each(['198.18.0.1', '198.19.255.255', '::ffff:c612:1', '64:ff9b::c612:1'])('only a name may lead to %s', (ip) => {
  const settings = { allowPrivate: false, allowAddress: [] };
  expect(isAllowedAddress('a.test', ip, settings)).toBe(true);
  expect(isAllowedAddress(ip, ip, settings)).toBe(false);
  expect(isAllowedAddress(ip, ip, { ...settings, allowAddress: ['198.18.0.0/15'] })).toBe(true);
});
