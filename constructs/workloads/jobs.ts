import type { Construct } from 'constructs';
import { parseSchedule } from '../../base/cron';
import * as is from '../../tree/props';
import { setTraits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { DEPLOY_DEADLINE, jobSpecOf, RUN_PROPS, type RunProps } from './job-spec';
import { Pod } from './pod';
import { POD_PROPS, type PodProps } from './pod-props';
import { addWorkload, subjectOf } from './subject';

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
