// What a new project is made for: from flags, from questions at a terminal, or by default.
import { isAbsolute } from 'node:path';
import { createInterface, type Interface } from 'node:readline/promises';
import { pathToFileURL } from 'node:url';
import { askGit } from '../../base/git';
import { type FlavorName, FLAVORS } from '../../constructs/core/flavors';
import { GITOPS_TOOLS, gitOpsDriver, type GitOpsTool } from '../../synth/gitops/drivers';
import { GIT_URL, withoutLogin } from '../../synth/gitops/repository';
import { BACKENDS, DEFAULT_BACKEND } from '../../synth/secrets/drivers';
import { isLocalRepo, PLAIN_REMOTE_FIX } from '../../synth/secrets/local';
import type { BackendName } from '../../synth/secrets/settings';
import * as is from '../../tree/props';
import { type Call, type Flag, UsageError } from '../command';

export interface Choices {
  readonly flavor: FlavorName;
  readonly gitops: string;
  readonly secrets: BackendName;
  readonly ci: string;
  readonly cluster: string;
  readonly domain: string;
  readonly repo: string;
  /** The branch of this repository that is deployed. */
  readonly branch: string;
  readonly renovate: boolean;
  readonly certificate: string;
  readonly store: string;
  /** CI pushes the output to another repository, so this one ignores it. */
  readonly separate: boolean;
  /** Where the project lies in its repository, such as `ops/`; empty at the root. */
  readonly subfolder: string;
}

const PLACEHOLDER_REPO = 'https://git.example.com/ops.git';
/** Fewer than Git allows, since the name goes into a shell script and a pipeline. */
const BRANCH = is.textThat("a name of letters, digits, '.', '_', '-' and '/'", (name) =>
  /^\w([\w./-]*\w)?$/.test(name),
);
const BACKEND_NAMES = Object.keys(BACKENDS) as BackendName[];

export const INIT_FLAGS = {
  flavor: { description: 'Kind of cluster (default: kind)', value: 'NAME', choices: Object.keys(FLAVORS) },
  gitops: { description: 'GitOps tool (default: flux)', value: 'TOOL', choices: GITOPS_TOOLS },
  secrets: {
    description: 'Secrets back end (default: sops; Argo CD has none)',
    value: 'BACKEND',
    choices: BACKEND_NAMES,
  },
  ci: { description: 'CI templates (default: github)', value: 'SYSTEM', choices: ['github', 'gitlab', 'none'] },
  cluster: { description: 'Name of the first cluster (default: dev)', value: 'NAME' },
  domain: { description: 'Domain of its hosts (default: example.com)', value: 'DOMAIN' },
  repo: { description: "Git repository that holds the output (default: this one's origin)", value: 'URL' },
  branch: { description: "The branch that is deployed (default: this repository's default one)", value: 'NAME' },
  renovate: { description: 'Add renovate.json, which keeps charts and images current' },
  separate: { description: 'That repository is not this one; CI pushes the output there' },
  certificate: { description: 'For sealed: certificate file (default: sealed-secrets.pem)', value: 'FILE' },
  store: { description: 'For external: name of the secret store (default: default)', value: 'NAME' },
  yes: { description: 'Ask nothing, and take the defaults' },
} as const satisfies Record<Exclude<keyof Choices, 'subfolder'> | 'yes', Flag>;

export async function choose(call: Call): Promise<Choices> {
  const asking = process.stdin.isTTY && !call.isSet('yes');
  const terminal = asking ? createInterface({ input: process.stdin, output: process.stderr }) : undefined;
  const pick = async (flag: keyof Choices, form: is.Expectation, usual: string, question?: string): Promise<string> => {
    const given = call.value(flag);
    if (given === undefined) return question && terminal ? ask(terminal, question, form, usual) : usual;
    if (form.accepts(given)) return given;
    throw new UsageError(`--${flag} must be ${form.expected}`);
  };
  try {
    const flavor = (await pick('flavor', is.oneOf(INIT_FLAGS.flavor.choices), 'kind', 'Flavor')) as FlavorName;
    const gitops = await pick('gitops', is.oneOf(GITOPS_TOOLS), 'flux', 'GitOps tool');
    const { decryptsSops } = gitOpsDriver({ gitops: gitops as GitOpsTool });
    const usable = BACKEND_NAMES.filter((name) => decryptsSops || !BACKENDS[name].needsDecryption);
    const backends = is.oneOf(usable);
    const usual = usable.find((name) => name === DEFAULT_BACKEND.backend) ?? '';
    const secrets = (await pick('secrets', backends, usual, 'Secrets back end')) as BackendName;
    if (!secrets) throw new UsageError(`Argo CD has no default back end: --secrets must be ${backends.expected}`);
    const { sealing: { inClear } = {}, starter } = BACKENDS[secrets];
    const domain = await pick('domain', is.hostName, 'example.com', 'Domain');
    const here = (): string => pathToFileURL(gitSays('rev-parse', '--show-toplevel') || '.').href;
    const repo = await pick('repo', GIT_URL, originOf() ?? (inClear ? here() : PLACEHOLDER_REPO), 'Git repository');
    if (inClear) refusePushInClear(repo, call.isSet('separate'));
    return {
      flavor,
      gitops,
      secrets,
      domain,
      repo,
      branch: await pick('branch', BRANCH, call.value('branch') ?? branchHere()),
      renovate: call.isSet('renovate'),
      ci: await pick('ci', is.oneOf(INIT_FLAGS.ci.choices), 'github', 'CI'),
      cluster: await pick('cluster', is.dnsLabel, 'dev'),
      certificate: await pick('certificate', is.text, 'sealed-secrets.pem'),
      store: await pick('store', is.objectName, 'default', starter?.prop === 'store' ? 'Secret store' : undefined),
      separate: call.isSet('separate'),
      subfolder: gitSays('rev-parse', '--show-prefix'),
    };
  } finally {
    terminal?.close();
  }
}

/** The steps that follow would commit Secrets in the clear, and push them. */
function refusePushInClear(repo: string, separate: boolean): void {
  const origin = separate ? '' : gitSays('remote', 'get-url', 'origin');
  if (![repo, origin].every(isLocalRepo)) {
    throw new UsageError(`--secrets plain would push Secrets in the clear to a remote repository; ${PLAIN_REMOTE_FIX}`);
  }
}

async function ask(terminal: Interface, question: string, form: is.Expectation, usual: string): Promise<string> {
  for (;;) {
    const typed = await terminal.question(`${question}: ${form.expected}\n${usual ? `[${usual}] ` : ''}> `);
    const answer = typed.trim() || usual;
    if (form.accepts(answer)) return answer;
  }
}

/** A pipeline's clone often has a token in its URL, and a local one a bare path. */
function originOf(): string | undefined {
  const given = gitSays('config', 'remote.origin.url');
  const url = isAbsolute(given) ? pathToFileURL(given).href : withoutLogin(given);
  return GIT_URL.accepts(url) ? url : undefined;
}

/** The origin's default branch; or else a usual one that is there, since the current one may be a feature's. */
function branchHere(): string {
  const ofOrigin = gitSays('symbolic-ref', '--short', 'refs/remotes/origin/HEAD').replace(/^origin\//, '');
  const usual = ['main', 'master'].find((name) =>
    gitSays('for-each-ref', `refs/heads/${name}`, `refs/remotes/origin/${name}`),
  );
  const branch = ofOrigin || usual || gitSays('branch', '--show-current') || 'main';
  if (BRANCH.accepts(branch)) return branch;
  throw new UsageError(`--branch must be given, as ${BRANCH.expected}`);
}

/** Empty with no Git, or outside a repository. */
function gitSays(...args: string[]): string {
  return askGit('.', ...args) ?? '';
}
