// Kubernetes' functions on IP addresses, ranges and URLs.
import { isIP } from 'node:net';
import type { IPv4, IPv6 } from 'ipaddr.js';
import { fail, type Functions } from './outcome';

function ipaddr(): typeof import('ipaddr.js') {
  return require('ipaddr.js') as typeof import('ipaddr.js');
}

export class Address {
  /** Its canonical text. */
  readonly key: string;

  constructor(readonly ip: IPv4 | IPv6) {
    this.key = 'toRFC5952String' in ip ? ip.toRFC5952String() : ip.toString();
  }

  isIn(...ranges: string[]): boolean {
    return ranges.some((range) => rangeOf(range)!.holds(this));
  }
}

export class Range {
  readonly key: string;

  constructor(
    readonly address: Address,
    readonly bits: number,
  ) {
    this.key = `${address.key}/${bits}`;
  }

  holds({ ip }: Address, bits = Infinity): boolean {
    return bits >= this.bits && ip.kind() === this.address.ip.kind() && ip.match(this.address.ip, this.bits);
  }

  masked(): Range {
    const bytes = this.address.ip.toByteArray();
    const kept = bytes.map((byte, index) => byte & (0xff00 >> Math.max(0, Math.min(8, this.bits - 8 * index))));
    return new Range(new Address(ipaddr().fromByteArray(kept)), this.bits);
  }
}

export class Url {
  constructor(
    readonly key: string,
    readonly parts: Readonly<Record<string, string | undefined>>,
  ) {}
}

/** Kubernetes takes no zone, and no IPv4 address inside an IPv6 one. */
function addressOf(text: string): Address | undefined {
  const ip = isIP(text) !== 0 && !text.includes('%') ? ipaddr().parse(text) : undefined;
  return ip && ip.range() !== 'ipv4Mapped' ? new Address(ip) : undefined;
}

function rangeOf(text: string): Range | undefined {
  const [, start = '', bits] = /^(.+)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = addressOf(start);
  return address && Number(bits) <= 8 * address.ip.toByteArray().length ? new Range(address, Number(bits)) : undefined;
}

const URL_PARTS =
  /^(?:(?<scheme>[a-z][a-z\d+.-]*):)?(?:\/\/(?:[^/?#]*@)?(?<host>(?<name>\[[^\]]*\]|[^/?#]*?)(?::(?<port>[^/?#:]*))?)(?=[/?#]|$))?(?<path>[^?#]*)(?:\?(?<query>[^#]*))?/i;

/** As Go reads the URL of a request: absolute, or a path from the root. JavaScript's URL would mend much that Go refuses. */
function urlOf(text: string): Url | undefined {
  const parts = URL_PARTS.exec(text)!.groups!;
  const { scheme, name = '', port = '', path = '' } = parts;
  const badHost = scheme && (/[ "<>\\^`{|}]|%[0-7]|^\[[^\]]*$/.test(name.replace(/["<>]|%25/g, '')) || /\D/.test(port));
  const badEscape = /%(?![\da-f]{2})/i.test(path) && path.startsWith('/');
  const isSound = (scheme ?? /^(\/|\*$)/.test(text)) && !badHost && !badEscape && !/[^ -~\u0080-\uffff]/.test(text);
  return isSound ? new Url(text, parts) : undefined;
}

const toAddress = (text: string): Address => addressOf(text) ?? fail('it is no IP address');
const toRange = (text: string): Range => rangeOf(text) ?? fail('it is no CIDR range');
const holdsRange = (outer: Range, inner: Range): boolean => outer.holds(inner.address, inner.bits);
const NOT_GLOBAL =
  '0.0.0.0/32 ::/128 255.255.255.255/32 127.0.0.0/8 ::1/128 224.0.0.0/4 ff00::/8 169.254.0.0/16 fe80::/10';

export const NETWORK: Functions = {
  'isIP(string): bool': (text: string) => addressOf(text) !== undefined,
  'ip(string): Address': toAddress,
  'kube_ip_isCanonical(string): bool': (text: string) => toAddress(text).key === text,
  'Address.family(): int': ({ ip }: Address) => (ip.kind() === 'ipv4' ? 4n : 6n),
  'Address.isUnspecified(): bool': (address: Address) => address.isIn('0.0.0.0/32', '::/128'),
  'Address.isLoopback(): bool': (address: Address) => address.isIn('127.0.0.0/8', '::1/128'),
  'Address.isLinkLocalMulticast(): bool': (address: Address) =>
    address.isIn('224.0.0.0/24') || /^ff.2:/.test(address.key),
  'Address.isLinkLocalUnicast(): bool': (address: Address) => address.isIn('169.254.0.0/16', 'fe80::/10'),
  'Address.isGlobalUnicast(): bool': (address: Address) => !address.isIn(...NOT_GLOBAL.split(' ')),
  'isCIDR(string): bool': (text: string) => rangeOf(text) !== undefined,
  'cidr(string): Range': toRange,
  'Range.containsIP(Address): bool': (range: Range, address: Address) => range.holds(address),
  'Range.containsIP(string): bool': (range: Range, text: string) => range.holds(toAddress(text)),
  'Range.containsCIDR(Range): bool': holdsRange,
  'Range.containsCIDR(string): bool': (range: Range, text: string) => holdsRange(range, toRange(text)),
  'Range.ip(): Address': ({ address }: Range) => address,
  'Range.masked(): Range': (range: Range) => range.masked(),
  'Range.prefixLength(): int': ({ bits }: Range) => BigInt(bits),
  'isURL(string): bool': (text: string) => urlOf(text) !== undefined,
  'url(string): Url': (text: string) => urlOf(text) ?? fail('it is no URL'),
  'Url.getScheme(): string': ({ parts }: Url) => parts.scheme?.toLowerCase() ?? '',
  'Url.getHost(): string': ({ parts }: Url) => parts.host ?? '',
  'Url.getHostname(): string': ({ parts }: Url) => parts.name?.replace(/^\[(.*)\]$/, '$1') ?? '',
  'Url.getPort(): string': ({ parts }: Url) => parts.port ?? '',
  'Url.getEscapedPath(): string': ({ parts: { path = '' } }: Url) =>
    path.startsWith('/') ? encodeURI(path).replaceAll('%25', '%') : '',
  'Url.getQuery(): map<string, list<string>>': ({ parts }: Url) => {
    const query = new URLSearchParams(parts.query);
    return new Map([...query.keys()].map((key) => [key, query.getAll(key)]));
  },
};
