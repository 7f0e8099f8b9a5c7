import type { Construct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { shorten, slug } from '../../base/names';
import { gitOpsDriver } from '../../synth/gitops/drivers';
import * as is from '../../tree/props';
import { BuiltInComponent } from '../core/built-in';
import { clusterOf } from '../core/cluster';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { kubectlImage } from '../resources/images';
import { Job } from '../workloads/jobs';
import { jsonBytes } from './module';
import { TINY_API } from './naming';

export interface TinySignalProps extends CommonProps {
  /** The name of a TinyNode in this namespace. */
  readonly node: string;
  /** Its port, such as `_control`. */
  readonly port: string;
  /**
   * The message, written as JSON in base64.
   * @default - none
   */
  readonly data?: unknown;
  /** `every-sync` is an Argo CD hook. `once` is a Job, under any tool, that runs again only if the signal changes. */
  readonly send: 'every-sync' | 'once';
  /**
   * The Job's image, whose entry point is kubectl.
   * @default - Kubernetes' own, of the cluster's minor version
   */
  readonly image?: string;
}

const SHAPE: is.Shape<TinySignalProps> = {
  ...COMMON_PROPS,
  node: is.required(is.objectName),
  port: is.required(is.text),
  data: is.anything,
  send: is.required(is.oneOf(['every-sync', 'once'])),
  image: is.text,
};

const SIGNAL_FILE = '/signal/signal.json';

/**
 * Sends a signal to a Tiny Systems node, for releases before SDK 0.10.38. The controller deletes a signal that it has
 * delivered, so as a plain object it would be sent again for ever.
 * @example
 * new TinySignal(unit, 'start', { node: 'a1b2.acme-http-1.server', port: '_control', data: { start: true }, send: 'once' });
 */
export class TinySignal extends BuiltInComponent<TinySignalProps> {
  constructor(scope: Construct, id: string, props: TinySignalProps) {
    super(scope, id, props, SHAPE);
    const { node, port, data, send } = this.props;
    if (!node || !port || !send) return;
    const stem = shorten(`${node}-${slug(port.replaceAll('_', ''))}`, 240);
    const spec = { node, port, data: jsonBytes(data) };
    if (send === 'once') this.sendByJob(stem, spec);
    else this.sendByHook(stem, spec);
  }

  private sendByHook(stem: string, spec: Fields): void {
    const cluster = clusterOf(this);
    if (cluster && !gitOpsDriver(cluster._settings).runsHooks) {
      const cause = "send is 'every-sync', but only Argo CD has hooks";
      return refuseProp(this, cause, "set send to 'once'");
    }
    const annotations = {
      'argocd.argoproj.io/hook': 'PostSync',
      'argocd.argoproj.io/hook-delete-policy': 'BeforeHookCreation',
    };
    // Kustomize refuses an object that has only generateName.
    const metadata = { name: shorten(`${stem}-${this.name}`, 253), namespace: this.namespace, annotations };
    new Resource(this, 'signal', { apiVersion: TINY_API, kind: 'TinySignal', metadata, spec });
  }

  private sendByJob(stem: string, spec: Fields): void {
    const { namespace } = this;
    const signal = {
      apiVersion: TINY_API,
      kind: 'TinySignal',
      metadata: { generateName: `${stem}-`, namespace },
      spec,
    };
    new Job(this, this.name, {
      namespace,
      phase: 'after',
      image: this.props.image ?? kubectlImage(clusterOf(this)?._settings.kubeVersion),
      args: ['create', '--cache-dir=/tmp/cache', `--filename=${SIGNAL_FILE}`],
      files: { [SIGNAL_FILE]: JSON.stringify(signal) },
      rules: [{ apiGroups: ['operator.tinysystems.io'], resources: ['tinysignals'], verbs: ['create'] }],
    });
  }
}
