import { expect, test } from 'vitest'
import { hostOf, isListed, isPrivateHost, isPublicAddress, usableAddresses } from '../../lib/address.ts'

test('only addresses of the public internet are public', () => {
  const open = ['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808']
  const closed = `127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 168.63.129.16 :: ::1 fe80::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:10.0.0.1 ::7f00:1
    64:ff9b::a00:1 2002:7f00:1:: 2001:db8::1 example.com`.split(/\s+/)
  expect([...open, ...closed].filter(isPublicAddress)).toEqual(open)
})

test('every spelling of a private host is seen for what it is', () => {
  const hosts = [
    '2130706433',
    '0x7f.1',
    '0177.0.0.1',
    '[::ffff:127.0.0.1]',
    'LOCALHOST.',
    'a.localhost',
    'db',
    'a.internal',
  ]
  const isOpen = (host: string) => !isPrivateHost(hostOf(new URL(`http://${host}/`)))
  expect([...hosts, 'Example.COM.', 'local.example'].filter(isOpen)).toEqual(['Example.COM.', 'local.example'])
})

test('NO_PROXY covers names, parent domains, ports and ranges', () => {
  const covers = (list: string, host = 'a.corp.test') => isListed({ host, port: 443 }, list)
  for (const list of ['*', 'x, Corp.test', '.corp.test', '*.corp.test', 'corp.test:443'])
    expect(covers(list)).toBe(true)
  for (const list of ['', 'orp.test', 'corp.test:80', '10.0.0.0/8']) expect(covers(list)).toBe(false)
  expect(covers('::1/128,10.0.0.0/8', '10.2.3.4')).toBe(true)
})

test('a VPN’s range is good as the answer for a name, and never as a literal', () => {
  expect(usableAddresses('example.com', ['198.18.0.7'])).toEqual(['198.18.0.7'])
  expect(usableAddresses('example.com', ['fc00::7', '198.19.255.254', '10.0.0.1'])).toEqual(['198.19.255.254'])
  for (const isMirror of [false, true]) {
    expect(usableAddresses('198.18.0.7', ['198.18.0.7'], { isMirror })).toBeUndefined()
  }
  expect(isPrivateHost('198.18.0.7')).toBe(true)
  expect(usableAddresses('example.com', ['8.8.8.8', '10.0.0.1'])).toBeUndefined()
})

test('a mirror may be private, but never link-local or where a cloud hands out credentials', () => {
  const open = ['10.0.0.7', '172.16.0.1', '192.168.1.1', '100.64.0.1', '127.0.0.1', 'fd12::1', '8.8.8.8']
  const closed = `169.254.169.254 169.254.0.1 fe80::1 fe80::1%eth0 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe
    fd00:ec2::254 fd00:ec2:0::254 100.100.100.200 168.63.129.16 0.0.0.0 :: 224.0.0.1 255.255.255.255`.split(/\s+/)
  const admits = (...addresses: string[]) => usableAddresses('npm.corp', addresses, { isMirror: true }) !== undefined
  expect([...open, ...closed].filter(address => admits(address))).toEqual(open)
  expect(admits('10.0.0.7', '169.254.169.254')).toBe(false)
})
