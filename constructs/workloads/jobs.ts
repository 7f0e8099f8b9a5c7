import { Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { parseSchedule } from '../../base/cron';
import { secondsOf } from '../../base/duration';
import { annotate, type Fields } from '../../base/manifest';
import { shorten } from '../../base/names';
import { DEPLOYED_WITH, RELEASE } from '../../synth/workloads/release';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { addWorkload, type Subject, subjectOf } from './companions';
import { HELPER_PROPS, type HelperProps } from './container';
import { Pod } from './pod';
import { POD_PROPS, type PodProps } from './pod-props';
import { entriesOf } from './ports';

export interface RunProps {
  /**
   * How often a failed pod is replaced.
   * @default 2
   */
  readonly retries?: number;
  /**
   * After this time, the job is stopped and counts as failed.
   * @default - 30 minutes; none for a CronJob
   */
  readonly deadline?: Duration;
}

const RUN_PROPS: is.Shape<RunProps> = { retries: is.integer(0), deadline: is.duration };

/** A job whose image cannot be pulled never fails by itself, and would hold its unit's sync for good. */
const DEPLOY_DEADLINE = Duration.minutes(30);

/** It sets no time to live: the GitOps tool would bring a deleted Job back, and so run it again. */
function jobSpecOf(
  { metadata, spec }: Pod['template'],
  props: RunProps & { readonly defaults?: boolean },
  fallback?: Duration,
): Fields {
  const isBare = props.defaults === false;
  return {
    backoffLimit: props.retries ?? (isBare ? undefined : 2),
    activeDeadlineSeconds: secondsOf(props.deadline ?? (isBare ? undefined : fallback)),
    template: { metadata, spec: { ...spec, restartPolicy: 'Never' } },
  };
}

export interface JobProps extends PodProps, RunProps {
  /**
   * When it runs, among the objects of its unit.
   * @default - side by side with them
   */
  readonly phase?: 'before' | 'main' | 'after';
}

export const JOB_PROPS: is.Shape<JobProps> = {
  ...POD_PROPS,
  ...RUN_PROPS,
  phase: is.oneOf(['before', 'main', 'after']),
};

/**
 * Runs once, and again whenever it changes.
 * @example
 * new Job(unit, 'migrate', { image: 'ghcr.io/acme/shop:1.4.2', args: ['migrate'], phase: 'before' });
 */
export class Job extends BuiltInComponent<JobProps> {
  constructor(scope: Construct, id: string, props: JobProps) {
    super(scope, id, props, JOB_PROPS);
    const { phase } = this.props;
    const subject = subjectOf(this, this.props);
    const { template, metadata } = new Pod(this, subject, this.props, { finishes: true });
    const job = addWorkload(this, 'Job', subject, metadata, jobSpecOf(template, this.props, DEPLOY_DEADLINE));
    if (phase) setTraits(job, { phase });
  }
}

export interface CronJobProps extends PodProps, RunProps {
  /** Five fields, such as `'30 2 * * *'`, or a word such as `@daily`. */
  readonly schedule: string;
  /**
   * Such as `Europe/Berlin`.
   * @default - that of the cluster's controller manager
   */
  readonly timeZone?: string;
  /**
   * What happens when the last run has not ended.
   * @default 'Forbid'
   */
  readonly concurrency?: 'Allow' | 'Forbid' | 'Replace';
  /** @default false */
  readonly suspend?: boolean;
}

export const CRON_JOB_PROPS: is.Shape<CronJobProps> = {
  ...POD_PROPS,
  ...RUN_PROPS,
  schedule: is.required(
    is.textThat("five fields such as '30 2 * * *', or a word such as '@daily'", (text) => !parseSchedule(text).fault),
  ),
  timeZone: is.text,
  concurrency: is.oneOf(['Allow', 'Forbid', 'Replace']),
  suspend: is.flag,
};

/**
 * Runs on a schedule.
 * @example
 * new CronJob(cluster, 'report', { image: 'ghcr.io/acme/shop:1.4.2', args: ['report'], schedule: '30 2 * * *' });
 */
export class CronJob extends BuiltInComponent<CronJobProps> {
  constructor(scope: Construct, id: string, props: CronJobProps) {
    super(scope, id, props, CRON_JOB_PROPS);
    const { schedule = '@daily', timeZone, concurrency, suspend } = this.props;
    const subject = subjectOf(this, this.props);
    const { template, metadata } = new Pod(this, subject, this.props, { finishes: true });
    addWorkload(this, 'CronJob', subject, metadata, {
      schedule,
      timeZone,
      suspend,
      concurrencyPolicy: concurrency ?? (subject.isBare ? undefined : 'Forbid'),
      jobTemplate: { spec: jobSpecOf(template, this.props) },
    });
  }
}

export interface DeployJobProps extends HelperProps, RunProps {}

export type DeployJobs = Readonly<Record<string, DeployJobProps | undefined>>;

export const DEPLOY_JOBS = is.mapOf(is.objectOf<DeployJobProps>({ ...HELPER_PROPS, ...RUN_PROPS }), is.dnsLabel);

/** Jobs that run before and after a workload is deployed. */
export function addDeployJobs(
  owner: Construct,
  app: Subject & { readonly workload: Construct },
  pod: Pod,
  phase: 'before' | 'after',
  jobs?: DeployJobs,
): void {
  entriesOf(jobs).forEach(([id, props], weight) => {
    const scope = new Construct(owner, `${phase}-${id}`);
    const name = shorten(`${app.name}-${id}`);
    const subject = subjectOf({ name, namespace: app.namespace }, { defaults: !app.isBare });
    const template = pod.jobTemplate(scope, subject, id, props);
    if (props.image !== undefined) annotate(template, RELEASE, pod.release);
    const spec = jobSpecOf(template, props, DEPLOY_DEADLINE);
    const job = addWorkload(scope, 'Job', subject, { labels: subject.selector }, spec);
    setTraits(job, { phase, weight });
    if (props.image !== undefined) declare(job, DEPLOYED_WITH, { workload: app.workload, container: pod.mainName });
  });
}
