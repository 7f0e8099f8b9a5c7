import type { Report } from '../report';
import * as f from './formats';
import { expect, isEmptySelector, type Meta, type Selector, selects } from './meta';
import type { PodTemplate } from './pods';

interface Rolling {
  readonly maxSurge?: f.IntOrString;
  readonly maxUnavailable?: f.IntOrString;
}

interface Strategy {
  readonly type?: string;
  readonly rollingUpdate?: Rolling;
}

interface WorkloadSpec {
  readonly selector?: Selector;
  readonly template?: PodTemplate;
  readonly minReadySeconds?: number;
  readonly progressDeadlineSeconds?: number;
  readonly volumeClaimTemplates?: readonly { readonly metadata?: Meta }[];
}

const DEFAULT_PROGRESS_DEADLINE = 600;

export function checkSelector({ selector, template }: WorkloadSpec, report: Report): void {
  if (!selector || !template || selects(selector, template.metadata?.labels)) return;
  const fix = 'give the template every label that the selector asks for';
  report.add('selector-mismatch', 'selector', "does not match the template's labels", fix);
}

function checkWorkload(spec: WorkloadSpec, report: Report): void {
  if (spec.selector && isEmptySelector(spec.selector)) {
    report.add('selector-mismatch', 'selector', 'is empty', "set matchLabels to labels of the template's");
  }
  checkSelector(spec, report);
  const pod = spec.template?.spec;
  if (pod?.restartPolicy === 'Never' || pod?.restartPolicy === 'OnFailure') {
    report.invalid('template.spec.restartPolicy', pod.restartPolicy, "'Always', or use a Job", 'invalid-choice');
  }
  if (pod?.activeDeadlineSeconds !== undefined) {
    report.forbidden('template.spec.activeDeadlineSeconds', `in a ${report.manifest.kind}`);
  }
}

function checkDeployment(spec: WorkloadSpec, report: Report): void {
  checkWorkload(spec, report);
  const { minReadySeconds = 0, progressDeadlineSeconds = DEFAULT_PROGRESS_DEADLINE } = spec;
  if (progressDeadlineSeconds > minReadySeconds) return;
  const expected = `more than minReadySeconds, ${minReadySeconds}`;
  report.invalid('progressDeadlineSeconds', progressDeadlineSeconds, expected, 'out-of-range');
}

function checkStrategy({ type, rollingUpdate }: Strategy, report: Report): void {
  if (rollingUpdate && type && type !== 'RollingUpdate') report.forbidden('rollingUpdate', `with the type '${type}'`);
}

function checkProgress({ maxSurge = 1, maxUnavailable = 1 }: Rolling, report: Report): void {
  if (f.shareOf(maxSurge) === 0 && f.shareOf(maxUnavailable) === 0) {
    report.forbidden('maxUnavailable', 'to be 0 while maxSurge is 0');
  }
}

function checkDaemonStrategy({ type, rollingUpdate = {} }: Strategy, report: Report): void {
  if (type === 'OnDelete') return;
  const { maxSurge = 0, maxUnavailable = 1 } = rollingUpdate;
  for (const [field, value] of Object.entries({ maxSurge, maxUnavailable })) {
    if (f.boundedShare.accepts(value as never, report.release)) continue;
    return report.invalid(`rollingUpdate.${field}`, value, f.boundedShare.expected);
  }
  if ((f.shareOf(maxSurge) === 0) !== (f.shareOf(maxUnavailable) === 0)) return;
  const cause = 'must have exactly one of maxSurge (default 0) and maxUnavailable (default 1) above 0';
  report.add('conflicting-fields', 'rollingUpdate', cause, 'set one of the two to 0, and the other above');
}

const counts = { replicas: f.notNegative, minReadySeconds: f.notNegative, revisionHistoryLimit: f.notNegative };
const needsSpec: f.TypeRules = { required: ['spec'] };
const retention = f.among('Retain', 'Delete');

export const APPS: f.GroupRules = {
  Deployment: needsSpec,
  StatefulSet: needsSpec,
  DaemonSet: needsSpec,
  ReplicaSet: needsSpec,
  DeploymentSpec: { formats: counts, check: checkDeployment },
  DeploymentStrategy: { check: checkStrategy },
  RollingUpdateDeployment: { formats: { maxSurge: f.share, maxUnavailable: f.boundedShare }, check: checkProgress },
  ReplicaSetSpec: { required: ['template'], formats: counts, check: checkWorkload },
  DaemonSetSpec: { formats: counts, check: checkWorkload },
  DaemonSetUpdateStrategy: { check: checkDaemonStrategy },
  StatefulSetSpec: {
    optional: ['serviceName'],
    formats: { replicas: f.notNegative, minReadySeconds: f.notNegative, serviceName: f.dnsLabel },
    check: (spec: WorkloadSpec, report) => {
      checkWorkload(spec, report);
      spec.volumeClaimTemplates?.forEach(({ metadata }, index) => {
        const [field, name] = [`volumeClaimTemplates[${index}].metadata.name`, metadata?.name];
        if (!name) report.missing(field);
        else expect(report, field, name, f.dnsLabel);
      });
    },
  },
  StatefulSetUpdateStrategy: { check: checkStrategy },
  RollingUpdateStatefulSetStrategy: { formats: { partition: f.notNegative } },
  StatefulSetOrdinals: { formats: { start: f.notNegative } },
  StatefulSetPersistentVolumeClaimRetentionPolicy: { formats: { whenDeleted: retention, whenScaled: retention } },
  ControllerRevision: { optional: ['revision'], formats: { revision: f.notNegative } },
};

export const REPLICATION: f.GroupRules = {
  ReplicationController: needsSpec,
  ReplicationControllerSpec: {
    required: ['template'],
    formats: counts,
    check: ({ selector = {}, template }: { selector?: f.Labels; template?: PodTemplate }, report) => {
      const matchLabels = Object.keys(selector).length > 0 ? selector : template?.metadata?.labels;
      checkWorkload({ selector: { matchLabels }, template }, report);
    },
  },
};
