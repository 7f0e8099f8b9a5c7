// Small charts of our own, and a project that renders them again and again.
import { Credential, HelmChart } from 'cdk8s-slipway';
import { scratchDir, writeFiles } from '../../support/project';
import { objectsIn } from '../../support/render';
import { newSecretCluster, syncSecrets } from '../../support/secrets';

export function coldCache() {
  return (process.env.SLIPWAY_CACHE_DIR = scratchDir());
}
coldCache();

export const chartYaml = (version = '1.0.0', name = 'demo') => `apiVersion: v2\nname: ${name}\nversion: ${version}\n`;

export function object(apiVersion: string, kind: string, name: string, body = '', metadata = '') {
  return `---\napiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n${metadata ? `  ${metadata}\n` : ''}${body}\n`;
}

const lines = (fields: Record<string, string>) =>
  Object.entries(fields)
    .map(([key, value]) => `  ${key}: ${value}\n`)
    .join('');

/** Each field is a template pipeline. */
export function secret(name: string, fields: Record<string, string>, metadata = '') {
  const encoded = Object.entries(fields).map(([key, pipeline]) => [key, `{{ ${pipeline} | b64enc | quote }}`]);
  return object('v1', 'Secret', name, `data:\n${lines(Object.fromEntries(encoded))}`, metadata);
}

export function config(name: string, fields: Record<string, string>, metadata = '') {
  const quoted = Object.entries(fields).map(([key, pipeline]) => [key, `{{ ${pipeline} | quote }}`]);
  return object('v1', 'ConfigMap', name, `data:\n${lines(Object.fromEntries(quoted))}`, metadata);
}

export function job(name: string, annotations: string, script = 'true') {
  const container = `{name: main, image: 'localhost/busybox:test', command: [sh, -c, '${script}']}`;
  const body = `spec:\n  template:\n    spec:\n      restartPolicy: Never\n      containers: [${container}]`;
  return object('batch/v1', 'Job', name, body, `annotations: {${annotations}}`);
}

export function deployment(name: string, secretName: string, annotation: string) {
  const body = `spec:
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata:
      labels: {app: ${name}}
      annotations:
        ${annotation}
    spec:
      containers: [{name: main, image: 'shop:1', envFrom: [{secretRef: {name: ${secretName}}}]}]`;
  return object('apps/v1', 'Deployment', name, body);
}

export class ChartProject {
  readonly dir = scratchDir();
  /** A function gets the reference of the given Credential `dev/password`. */
  props: object | ((password: string) => object) = {};
  clusterProps: object = {};

  constructor(all: string, files: Record<string, string> = {}) {
    this.write({ 'Chart.yaml': chartYaml(), 'templates/all.yaml': all, ...files });
  }

  write(files: Record<string, string>) {
    writeFiles(`${this.dir}/chart`, files);
  }

  with(props: ChartProject['props'], clusterProps: object = {}) {
    return Object.assign(this, { props, clusterProps });
  }

  build() {
    const { platform, cluster } = newSecretCluster(this.clusterProps, { projectDir: this.dir });
    const props =
      typeof this.props === 'function'
        ? this.props(new Credential(cluster, 'password', { given: true }).value)
        : this.props;
    return { platform, cluster, chart: new HelmChart(cluster, 'app', { chart: 'chart', ...props }) };
  }

  files() {
    return this.build().platform.render();
  }

  objects() {
    return objectsIn(this.files(), 'dev/app');
  }

  problems(rule: string) {
    return this.build()
      .platform.check()
      .filter((problem) => problem.rule === rule);
  }

  /** `secrets sync`, then a synth of its own. */
  async synced(password?: string) {
    await syncSecrets(this.build().platform, password ? { 'dev/password': password } : {});
    return this.objects();
  }
}
