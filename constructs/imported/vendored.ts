import type { IConstruct } from 'constructs';
import { type Remote, REMOTES, vendoredPath } from '../../readers/vendor/lock';
import { attempt, declare } from '../../synth/ledger';
import * as is from '../../synth/props';
import { projectDirOf } from '../core/platform';

function urlOf(...schemes: string[]): is.Expectation {
  return is.textThat(
    `an ${schemes.map((scheme) => `${scheme}://`).join(' or ')} URL with no user or password`,
    (text) => {
      const url = URL.canParse(text) && !/\s/.test(text) ? new URL(text) : undefined;
      return (
        url !== undefined && schemes.includes(url.protocol.slice(0, -1)) && !!url.host && !url.username && !url.password
      );
    },
  );
}

export const FILE_URL = urlOf('https', 'http');
export const REPOSITORY_URL = urlOf('https', 'http', 'oci');
export const SHA256 = is.textThat('64 lower-case hexadecimal digits', (text) => /^[0-9a-f]{64}$/.test(text));

/** Asks `slipway vendor` for a download, and returns its absolute path. Until it is there, that is a reported fault. */
export function vendored(construct: IConstruct, remote: Remote): string | undefined {
  declare(construct, REMOTES, remote);
  return attempt(construct, 'not-vendored', () => vendoredPath(remote, projectDirOf(construct)));
}
