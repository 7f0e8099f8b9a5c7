import { execFile } from 'node:child_process';
import { jsonOf } from '../base/big-integers';
import { listAt, type Manifest } from '../base/manifest';
import { SlipwayError } from '../base/problems';
import { shellLine } from '../base/text';
import type { Outcome } from '../readers/manifests/programs';

/** For one call, and a second more for each object in it. */
const TIME_LIMIT_SECONDS = 60;

/** The real kubectl, aimed at one context. Objects go through standard input, never through a file. */
export class Kubectl {
  private readonly aim: readonly string[];

  constructor(readonly context?: string) {
    this.aim = context === undefined ? [] : [`--context=${context}`];
  }

  /** A command for the user to run. */
  line(...args: readonly string[]): string {
    return shellLine(['kubectl', ...this.aim, ...args]);
  }

  deletion({ kind, metadata: { name, namespace } }: Manifest): string {
    return this.line('delete', kind.toLowerCase(), name, ...(namespace ? ['-n', namespace] : []));
  }

  run(args: readonly string[], objects: readonly Manifest[] = []): Promise<Outcome> {
    // kubectl's own --request-timeout would keep it from using a pod's service account.
    const seconds = TIME_LIMIT_SECONDS + objects.length;
    return new Promise((resolve, reject) => {
      const limits = { timeout: seconds * 1000, killSignal: 'SIGKILL', maxBuffer: Infinity } as const;
      const { stdin } = execFile('kubectl', [...this.aim, ...args], limits, (error, stdout, stderr) => {
        if (error?.killed) return resolve({ ok: false, stdout: '', stderr: `no answer after ${seconds} seconds` });
        // The code is a number if kubectl has run.
        if (typeof error?.code !== 'string') return resolve({ ok: !error, stdout, stderr: stderr.trim() });
        const cause = error.code === 'ENOENT' ? 'kubectl is not on PATH' : `kubectl cannot be run: ${error.message}`;
        reject(new SlipwayError(cause, 'install it: https://kubernetes.io/docs/tasks/tools/'));
      });
      // If kubectl ends early, its exit code tells why.
      stdin?.on('error', () => undefined);
      // Given a List, kubectl would download the server's whole OpenAPI document.
      stdin?.end(objects.map((object) => jsonOf(object)).join('\n'));
    });
  }

  async requireReachable(): Promise<void> {
    succeeded(await this.run(['get', '--raw', '/version']));
  }

  /** The live objects of a resource, in one namespace or all; none if the cluster has no such resource. */
  async list(resource: string, namespace?: string, selector?: string): Promise<Manifest[]> {
    const narrowed = selector ? [`--selector=${selector}`] : [];
    const place = namespace === undefined ? '--all-namespaces' : `--namespace=${namespace}`;
    const outcome = await this.run(['get', resource, place, ...narrowed, '--output=json']);
    if (outcome.ok) return objectsIn(outcome);
    const group = resource.split('.').slice(1).join('.');
    const { stdout } = await this.run(['api-resources', `--api-group=${group}`, '--output=name']);
    if (stdout.split(/\s+/).includes(resource)) succeeded(outcome);
    await this.requireReachable();
    return [];
  }

  /** As much of a `kubectl get` as the user may read. */
  async peek(...args: readonly string[]): Promise<Manifest[] | undefined> {
    const outcome = await this.run(['get', ...args, '--output=json']);
    return outcome.ok || outcome.stdout.includes('"uid"') ? objectsIn(outcome) : undefined;
  }

  /** Those of the objects that exist. */
  async get(objects: readonly Manifest[], ...flags: readonly string[]): Promise<Manifest[]> {
    if (objects.length === 0) return [];
    const args = ['get', '--filename=-', '--ignore-not-found', '--output=json', ...flags];
    const outcome = await this.run(args, objects.map(stubOf));
    if (outcome.ok) return objectsIn(outcome);
    const served = await this.served(objects);
    return served.length < objects.length ? this.get(served, ...flags) : objectsIn(succeeded(outcome));
  }

  /** Those of the objects whose kinds the cluster knows. A CRD may be missing, or not yet established. */
  async served(objects: readonly Manifest[]): Promise<Manifest[]> {
    const versions = new Set(succeeded(await this.run(['api-versions'])).stdout.split(/\s+/));
    const kinds = new Set<string>();
    for (const version of new Set(objects.map(({ apiVersion }) => apiVersion))) {
      if (!versions.has(version)) continue;
      const { ok, stdout } = await this.run(['get', '--raw', `${version === 'v1' ? '/api' : '/apis'}/${version}`]);
      for (const { kind } of ok ? listAt(JSON.parse(stdout), 'resources') : []) kinds.add(`${version}/${String(kind)}`);
    }
    return objects.filter(({ apiVersion, kind }) => kinds.has(`${apiVersion}/${kind}`));
  }
}

/** Only what names an object. */
export function stubOf({ apiVersion, kind, metadata: { name, namespace } }: Manifest): Manifest {
  return { apiVersion, kind, metadata: { name, namespace } };
}

function objectsIn({ stdout }: Outcome): Manifest[] {
  const found: Manifest | undefined = stdout.trim() ? JSON.parse(stdout) : undefined;
  return found?.kind === 'List' ? (listAt(found, 'items') as Manifest[]) : found ? [found] : [];
}

function succeeded(outcome: Outcome): Outcome {
  if (outcome.ok) return outcome;
  const cause = `kubectl cannot read the cluster: ${outcome.stderr.split('\n').at(-1)}`;
  throw new SlipwayError(cause, "check the context and your rights; 'kubectl config get-contexts' lists the contexts");
}
