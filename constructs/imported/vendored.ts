import type { IConstruct } from 'constructs';
import { type Remote, type RemoteChart, REMOTES, vendoredPath } from '../../readers/vendor/lock';
import { attempt } from '../../tree/faults';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { projectDirOf } from '../core/platform';
import { refusing } from '../core/refuse';

function urlOf(...schemes: string[]): is.Expectation {
  const expected = `an ${schemes.map((scheme) => `${scheme}://`).join(' or ')} URL with no user or password`;
  return is.textThat(expected, (text) => {
    if (!URL.canParse(text) || /\s/.test(text)) return false;
    const { protocol, host, username, password } = new URL(text);
    return schemes.includes(protocol.slice(0, -1)) && host !== '' && !username && !password;
  });
}

export const FILE_URL = urlOf('https', 'http');
export const REPOSITORY_URL = urlOf('https', 'http', 'oci');
export const SHA256 = is.textThat('64 lower-case hexadecimal digits', (text) => /^[0-9a-f]{64}$/.test(text));

/** Asks `slipway vendor` for a download, and returns its absolute path. Until it is there, that is a reported fault. */
export function vendored(construct: IConstruct, remote: Remote): string | undefined {
  declare(construct, REMOTES, remote);
  return attempt(construct, 'not-vendored', () => vendoredPath(remote, projectDirOf(construct)));
}

export const CHART_VERSION = is.textThat("a version such as '1.2.3', or a range such as '^1.2'", (version) =>
  /^[\w^~<>=*][\w^~<>=*.+|,! -]*$/.test(version),
);

type Location = Partial<RemoteChart> & { readonly chart: string };

/** Checks the props that name a chart in a repository. `given` still has those that were refused already. */
export function remoteChart(
  construct: IConstruct,
  { repo, chart, version }: Location,
  given: Pick<Location, 'repo' | 'version'> | undefined,
): RemoteChart | undefined {
  const refuse = refusing(construct);
  if (chart.includes('://')) {
    return refuse('chart is a URL', "set repo to the repository's URL, chart to the name in it, and version");
  }
  if (given?.repo === undefined)
    return refuse('repo is missing', "set it to the chart's repository; a path takes no version");
  if (given.version === undefined) return refuse('version is missing', `set it to ${CHART_VERSION.expected}`);
  if (!/^\w[\w.-]*$/.test(chart))
    return refuse('chart is not a name', "with repo, set it to one such as 'cert-manager'");
  return repo && version ? { repo: repo.replace(/\/+$/, ''), chart, version } : undefined;
}
