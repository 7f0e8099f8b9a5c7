// Runs the user's program, and reads its answer.
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { inTempFolder } from '../base/files';
import { textAt } from '../base/manifest';
import { errorsIn, SlipwayError, SynthError } from '../base/problems';
import { findProjectDir, PROJECT_FILE } from '../base/project';
import { parseYaml, readText } from '../base/yaml/read';
import {
  EXCHANGE_VARIABLE,
  KEY_VARIABLE,
  parseReply,
  PROTOCOL_VERSION,
  type Published,
  type Reply,
  REPLY_FILE,
  type Request,
  REQUEST_FILE,
} from '../synth/program/protocol';
import type { Computed, Topic } from '../tree/topics';

export function requireProjectDir(): string {
  const folder = findProjectDir();
  if (folder) return folder;
  throw new SlipwayError(
    `there is no ${PROJECT_FILE} here or in a folder above`,
    "change to your project's folder, or run 'slipway init'",
  );
}

/** For a command that works on one output folder, or on what the clusters of one project declare. */
export function runApp(request: Request): Reply {
  const all = runPlatforms(request);
  const asked = all.filter(({ clusters }) => clusters.length > 0);
  const [first = all[0]!, ...others] = asked;
  if (others.some(({ settings }) => request.mode !== 'inspect' || settings.projectDir !== first.settings.projectDir)) {
    const choices = asked.map(({ clusters }) => clusters.join(', ')).join('; or ');
    throw new SlipwayError('this command takes one Platform at a time', `choose with --cluster: ${choices}`);
  }
  const topics = Object.keys(first.topics).map((name) => [name, asked.flatMap((each) => each.topics[name] ?? [])]);
  const problems = all.flatMap((each) => each.problems);
  return { ...first, clusters: asked.flatMap((each) => each.clusters), problems, topics: Object.fromEntries(topics) };
}

/** A reply for each Platform. It may hold errors: a command that exists to mend some of them needs to go on. */
export function runPlatforms(request: Request, { env = {}, quiet = false } = {}): Reply[] {
  const folder = requireProjectDir();
  const file = join(folder, PROJECT_FILE);
  const app = textAt(parseYaml(readText(file), file)[0]?.value, 'app');
  if (!app) throw new SlipwayError('it names no app', "add a line such as 'app: node main.js'", file);
  return inTempFolder((exchange) => {
    writeFileSync(join(exchange, REQUEST_FILE), JSON.stringify(request));
    const key = randomBytes(32).toString('hex');
    const PATH = [join(folder, 'node_modules', '.bin'), process.env.PATH].join(delimiter);
    // cdk8s defines `app` as a shell command. Its output goes to standard error, which keeps ours parseable.
    const { status, signal } = spawnSync(app, {
      cwd: folder,
      shell: true,
      stdio: quiet ? 'ignore' : ['ignore', 2, 2],
      env: { ...process.env, ...env, PATH, [EXCHANGE_VARIABLE]: exchange, [KEY_VARIABLE]: key },
    });
    if (status !== 0) {
      throw new SlipwayError(
        `the app '${app}' ended with ${signal ?? `exit code ${status}`}`,
        'correct what it printed above',
        file,
      );
    }
    return withClusterErrors(readReplies(join(exchange, REPLY_FILE), app, key), request);
  });
}

function withClusterErrors(replies: Reply[], { clusters = [] }: Request): Reply[] {
  const [first, ...others] = replies;
  const known = replies.flatMap(({ allClusters }) => allClusters);
  const problems = [...first!.problems];
  const add = (rule: string, cause: string, fix: string): void =>
    void problems.push({ severity: 'error', rule, path: '', cause, fix });
  for (const name of clusters.filter((each) => !known.includes(each)))
    add('unknown-cluster', `there is no cluster '${name}'`, `name one of ${known.join(', ')}`);
  const stores = replies.flatMap(({ settings, allClusters }) =>
    [...new Set(allClusters)].map((name) => join(settings.projectDir, name)),
  );
  for (const store of stores.filter((each, index) => stores.indexOf(each) !== index)) {
    const cause = `two Platforms have a cluster '${basename(store)}', and would share its secrets and releases`;
    add('duplicate-id', cause, 'rename one of the two, or give each Platform its own projectDir');
  }
  return [{ ...first!, problems }, ...others];
}

function readReplies(file: string, app: string, key: string): Reply[] {
  if (!existsSync(file)) {
    throw new SlipwayError(`the app '${app}' did not synthesize a Platform`, 'end the program with platform.synth()');
  }
  const replies = readFileSync(file, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => parseReply(line, key));
  // A Platform that is synthesized twice answers twice.
  const last = new Map(replies.map((reply) => [JSON.stringify([reply.outdir, reply.problems]), reply]));
  if (replies.every(({ version }) => version === PROTOCOL_VERSION)) return [...last.values()];
  throw new SlipwayError(
    'this command and the app use different releases of Slipway',
    "run the project's own, with 'npx slipway'",
  );
}

/** Throws if the reply has an error, other than those of the rules that the command tolerates. */
export function requireSuccess(reply: Reply, tolerated: (rule: string) => boolean = () => false): Reply {
  const problems = reply.problems.filter(({ rule }) => !tolerated(rule));
  if (errorsIn(problems).length > 0) throw new SynthError(problems);
  return reply;
}

/** The values of a topic that the request named. */
export function published<T>(reply: Reply, { name }: Topic<T>): readonly Published<Computed<T>>[] {
  return (reply.topics[name] ?? []) as readonly Published<Computed<T>>[];
}

/** The same, without the cluster and the construct that each comes from. */
export function publishedValues<T>(reply: Reply, topic: Topic<T>): Computed<T>[] {
  return published(reply, topic).map(({ value }) => value);
}

export function noSuchCluster(name: string, known: readonly string[]): SlipwayError {
  return new SlipwayError(`there is no cluster '${name}'`, `name one of ${known.join(', ')}`);
}
