// Runs the module that was written, in a scratch project that holds secret values only as ciphertext.
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { Duration } from 'cdk8s';
import { replaceFile } from '../../base/files';
import { identityOf, type Manifest } from '../../base/manifest';
import type { Problem } from '../../base/problems';
import * as slipway from '../../constructs';
import { type ClusterModel, type Item, originalOf } from '../../synth/model';
import { runPipeline } from '../../synth/pipeline';
import { MISSING_GROUPS } from '../../synth/secrets/groups';
import { INVENTORY, STORE_RULE } from '../../synth/secrets/inventory';
import { valuePath, WHOLE } from '../../synth/secrets/store';
import type { Template } from '../../synth/secrets/template';
import type { Topic } from '../../tree/topics';
import { fill } from '../secrets/fill';
import type { Content } from '../secrets/values';
import type { Module } from './code/module';
import { isOpenSecret, secretBytes } from './credentials';
import type { Variables } from './model';
import type { Target } from './target';
import { standInFor } from './variables';

export interface Output {
  /** By identity. A Secret has all its values in `data`. */
  readonly objects: ReadonlyMap<string, Manifest>;
  readonly problems: readonly Problem[];
  /** Whether it is a Namespace, an object for the GitOps tool, or a hook of a chart. */
  readonly isAdded: (object: Manifest) => boolean;
}

export class Synthesizer {
  /** The fields of each value in the scratch store, by its name. */
  readonly stored = new Map<string, ReadonlyMap<string, Buffer>>();

  constructor(
    private readonly target: Target,
    private readonly scratch: string,
    private readonly given: ReadonlyMap<string, Buffer>,
    private readonly variables: Variables,
  ) {}

  async run(module: Module): Promise<Output> {
    for (const [id, bytes] of this.given) await this.put(`${this.target.cluster}/${id}`, new Map([[WHOLE, bytes]]));
    let { cluster, problems } = this.synthesize(module);
    if (await this.generate(cluster)) ({ cluster, problems } = this.synthesize(module));
    const recipes = new Map(
      valuesOn(cluster, INVENTORY).flatMap(({ recipes }) => recipes.map((each) => [each.label, each])),
    );
    const objects = new Map<string, Manifest>();
    for (const object of cluster.items.map(originalOf)) {
      const recipe = isOpenSecret(object) ? recipes.get(identityOf(object)) : undefined;
      const data = new Map(isOpenSecret(object) && !recipe ? secretBytes(object) : []);
      for (const [key, template] of recipe?.entries ?? []) data.set(key, await this.fill(template));
      objects.set(identityOf(object), isOpenSecret(object) ? withData(object, data) : object);
    }
    const isAdded = ({ unit, traits }: Item): boolean =>
      unit.name.startsWith('_') || (traits.imported === true && (traits.phase ?? 'main') !== 'main');
    const added = new Set(cluster.items.filter(isAdded).map((item) => identityOf(originalOf(item))));
    return {
      objects,
      isAdded: (object) => added.has(identityOf(object)),
      problems: problems.filter(({ rule }) => rule !== STORE_RULE),
    };
  }

  private synthesize({ javascript, imports }: Module): { cluster: ClusterModel; problems: Problem[] } {
    const { cluster, props, recipients } = this.target;
    const platform = new slipway.Platform({
      repo: 'https://localhost/import.git',
      projectDir: this.scratch,
      recipients,
    });
    const declare = runInThisContext(`({ ${['Duration', ...imports].join()} }) => ${javascript}`)({
      ...slipway,
      Duration,
    });
    const unknown = [...this.variables].filter(([, value]) => value === undefined);
    declare(
      new slipway.Cluster(platform, cluster, props),
      Object.fromEntries(unknown.map(([name]) => [name, standInFor(name)])),
    );
    const { platform: model, problems } = runPipeline(platform, platform._settings, { mode: 'render' });
    return { cluster: model.clusters[0]!, problems };
  }

  /** Stores what charts make at random, since the pods' annotations depend on its revision. */
  private async generate(cluster: ClusterModel): Promise<boolean> {
    const groups = valuesOn(cluster, MISSING_GROUPS).filter(({ name, fields }) => fields && !this.stored.has(name));
    const specs = valuesOn(cluster, INVENTORY).flatMap(({ values }) => values);
    for (const { name, fields = {} } of groups) {
      const spec = specs.find((each) => each.name === name);
      const content = (spec?.fields ?? []).map((field) => [field, Buffer.from(fields[field] ?? '', 'base64')] as const);
      await this.put(name, new Map(content), spec?.publicFields);
    }
    return groups.length > 0;
  }

  private async put(name: string, content: Content, publicFields?: readonly string[]): Promise<void> {
    if (this.stored.has(name)) return;
    const { recipients, whyNoStore } = this.target;
    if (recipients.length === 0) throw whyNoStore;
    const { valueText } = require('../secrets/values') as typeof import('../secrets/values');
    replaceFile(join(this.scratch, valuePath(name)), await valueText({ content, recipients, publicFields }));
    this.stored.set(name, content);
  }

  private fill(template: Template): Promise<Buffer> {
    return fill(template, {
      read: async ({ value, field = WHOLE }) => this.stored.get(value)?.get(field) ?? Buffer.alloc(0),
      revisions: () => '',
    });
  }
}

export function withData(object: Manifest, data: ReadonlyMap<string, Buffer>): Manifest {
  const { stringData: _, ...secret } = object;
  return { ...secret, data: Object.fromEntries([...data].map(([key, bytes]) => [key, bytes.toString('base64')])) };
}

/** As a command would get them from the program. */
function valuesOn<T>(cluster: ClusterModel, topic: Topic<T | (() => T)>): T[] {
  const values = cluster
    .declared(topic)
    .map(({ value }) => (typeof value === 'function' ? (value as () => T)() : value));
  return JSON.parse(JSON.stringify(values));
}
