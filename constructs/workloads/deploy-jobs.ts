// Jobs that run before and after a workload is deployed.
import { Construct } from 'constructs';
import { annotate } from '../../base/manifest';
import { shorten } from '../../base/names';
import { DEPLOYED_WITH, RELEASE } from '../../synth/workloads/release';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import type { Subject } from './companions';
import { HELPER_PROPS, type HelperProps } from './container';
import { DEPLOY_DEADLINE, jobSpecOf, RUN_PROPS, type RunProps } from './job-spec';
import type { Pod } from './pod';
import { entriesOf } from './ports';
import { addWorkload, subjectOf } from './subject';

export interface DeployJobProps extends HelperProps, RunProps {}

export type DeployJobs = Readonly<Record<string, DeployJobProps | undefined>>;

export const DEPLOY_JOBS = is.mapOf(is.objectOf<DeployJobProps>({ ...HELPER_PROPS, ...RUN_PROPS }), is.dnsLabel);

export function addDeployJobs(
  owner: Construct,
  app: Subject & { readonly kind: string },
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
    if (props.image !== undefined) declare(job, DEPLOYED_WITH, { kind: app.kind, name: app.name });
  });
}
