import type { Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { secondsOf } from '../../base/duration';
import { isBuiltInGroup } from '../../base/kinds';
import type { Fields } from '../../base/manifest';
import { isDnsSubdomain, shorten } from '../../base/names';
import { someOf } from '../../synth/readiness/rule';
import * as is from '../../tree/props';
import { BuiltInComponent } from '../core/built-in';
import { clusterOf } from '../core/cluster';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { resourcesOf } from '../workloads/resources';
import { containerSecurity, podSecurity } from '../workloads/security';
import { addAccount } from './account';
import { kubectlImage, SHELL_IMAGE } from './images';
import { expectNamespace } from './own-unit';

export interface FinalizerCleanupProps extends CommonProps {
  /** The name of the kind's CRD, such as `trainingjobs.sagemaker.aws.amazon.com`. */
  readonly resource: string;
  /** The field that holds an object's state, such as `status.phase`. */
  readonly field: string;
  /** Objects in these states are deleted. A state of work in progress can leak what that work had made. */
  readonly states: readonly string[];
  /**
   * How long the controller gets to finish the deletion by itself.
   * @default - 30 seconds
   */
  readonly grace?: Duration;
  /**
   * An image with `kubectl` on its PATH.
   * @default - `registry.k8s.io/kubectl`, in the cluster's version
   */
  readonly image?: string;
  /**
   * An image with a static `/bin/busybox`, since kubectl's has no shell.
   * @default 'busybox:1.37.0-musl'
   */
  readonly shellImage?: string;
}

const SHAPE: is.Shape<FinalizerCleanupProps> = {
  ...COMMON_PROPS,
  resource: is.required(
    is.textThat("the name of a CRD, such as 'trainingjobs.example.com'", (name) => {
      const group = name.slice(name.indexOf('.') + 1);
      return isDnsSubdomain(name) && group.includes('.') && !isBuiltInGroup(group);
    }),
  ),
  // Both go into a JSONPath, which has no way to quote other characters.
  field: is.required(is.textThat("a path such as 'status.phase'", (path) => /^status(\.[A-Za-z_][\w-]*)+$/.test(path))),
  states: is.required(someOf(is.textThat("a word such as 'Failed'", (state) => /^\w[\w .:/-]*$/.test(state)))),
  grace: is.duration,
  image: is.image,
  shellImage: is.image,
};

const DEADLINE_SECONDS = 600;

/** The uid keeps it from touching a new object that has taken the name of a deleted one. */
const SCRIPT = `set -eu
PATH="$PATH:/tools"
found=$(kubectl get "$RESOURCE" --namespace "$NAMESPACE" --output "jsonpath=$SELECT")
if [ -z "$found" ]; then echo "No object is in such a state."; exit 0; fi
for object in $found; do
  kubectl delete "$RESOURCE" "\${object%/*}" --namespace "$NAMESPACE" --wait=false --ignore-not-found
done
sleep "$GRACE_SECONDS"
for object in $found; do
  name=\${object%/*} uid=\${object#*/}
  left=$(kubectl get "$RESOURCE" "$name" --namespace "$NAMESPACE" --ignore-not-found --output 'jsonpath={.metadata.uid}')
  if [ "$left" = "$uid" ]; then
    kubectl patch "$RESOURCE" "$name" --namespace "$NAMESPACE" --type merge \\
      --patch '{"metadata":{"uid":"'"$uid"'","finalizers":null}}'
  fi
done
`;

/**
 * A Job that deletes the objects of one kind, in its own namespace and in the given states, and strips the
 * finalizers of those that then stay. Whatever the finalizers were to release is left behind.
 * @example
 * new FinalizerCleanup(cluster, 'stuck-jobs', {
 *   namespace: 'team-a',
 *   resource: 'trainingjobs.sagemaker.aws.amazon.com',
 *   field: 'status.trainingJobStatus',
 *   states: ['Failed', 'Completed'],
 * });
 */
export class FinalizerCleanup extends BuiltInComponent<FinalizerCleanupProps> {
  constructor(scope: Construct, id: string, props: FinalizerCleanupProps) {
    super(scope, id, props, SHAPE);
    const { resource, field, states } = this.props;
    const cluster = clusterOf(this)?._settings;
    if (!resource || !field || !states) return;
    expectNamespace(this, props, 'the stuck objects');
    const metadata = { name: shorten(`${this.name}-cleanup`), namespace: this.namespace };
    const [plural, ...group] = resource.split('.');
    const rules = [{ apiGroups: [group.join('.')], resources: [plural], verbs: ['get', 'list', 'patch', 'delete'] }];
    addAccount(this, metadata, 'Role', rules);
    const graceSeconds = secondsOf(this.props.grace) ?? 30;
    const select = [...new Set(states)]
      .map((state) => `{range .items[?(@.${field}=="${state}")]}{.metadata.name}/{.metadata.uid}{"\\n"}{end}`)
      .join('');
    const env = { RESOURCE: resource, SELECT: select, GRACE_SECONDS: String(graceSeconds), HOME: '/tools' };
    new Resource(this, 'job', {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata,
      spec: {
        backoffLimit: 3,
        activeDeadlineSeconds: DEADLINE_SECONDS + graceSeconds,
        template: { spec: this.pod(metadata.name, env, cluster?.kubeVersion) },
      },
    });
  }

  private pod(account: string, env: Readonly<Record<string, string>>, kubeVersion?: string): Fields {
    const { image = kubectlImage(kubeVersion), shellImage = SHELL_IMAGE } = this.props;
    const common = {
      resources: resourcesOf(undefined),
      securityContext: containerSecurity({ readOnlyRoot: true }),
      volumeMounts: [{ name: 'tools', mountPath: '/tools' }],
    };
    const copyShell = 'cp /bin/busybox /tools/sh && ln -sf sh /tools/sleep';
    return {
      serviceAccountName: account,
      restartPolicy: 'Never',
      enableServiceLinks: false,
      securityContext: podSecurity(this),
      initContainers: [{ ...common, name: 'shell', image: shellImage, command: ['sh', '-c', copyShell] }],
      containers: [
        {
          ...common,
          name: 'cleanup',
          image,
          command: ['/tools/sh', '-c', SCRIPT],
          env: [
            { name: 'NAMESPACE', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.namespace' } } },
            ...Object.entries(env).map(([name, value]) => ({ name, value })),
          ],
        },
      ],
      volumes: [{ name: 'tools', emptyDir: {} }],
    };
  }
}
