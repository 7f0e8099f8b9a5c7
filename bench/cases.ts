import type { Jobs } from './jobs';
import type { Job } from './measure';

export const JOBS = {
  'ours 1': (jobs) => jobs.ours('apps', 1, 'empty'),
  'ours 100': (jobs) => jobs.ours('apps', 100, 'empty'),
  'ours 1000': (jobs) => jobs.ours('apps', 1000, 'empty'),
  'ours 10000': (jobs) => jobs.ours('apps', 10_000, 'empty'),
  'ours 1000 changed': (jobs) => ({ ...jobs.ours('apps', 1000, 'changed'), warm: true }),
  'ours 1000 changed later': (jobs) => jobs.ours('apps', 1000, 'changed'),
  'ours 1000 cloned': (jobs) => ({ ...jobs.ours('apps', 1000, 'cloned'), warm: true }),
  'ours layers': (jobs) => jobs.ours('layers', 1000, 'empty'),
  'webapps 1': (jobs) => jobs.ours('webapps', 1, 'empty'),
  'webapps 100': (jobs) => jobs.ours('webapps', 100, 'empty'),
  'webapps 1000': (jobs) => jobs.ours('webapps', 1000, 'empty'),
  'webapps 1000 changed': (jobs) => ({ ...jobs.ours('webapps', 1000, 'changed'), warm: true }),
  'webapps 10000': (jobs) => jobs.ours('webapps', 10_000, 'empty'),
  'routes with rules': (jobs) => jobs.routes(1000, true),
  'routes without rules': (jobs) => jobs.routes(1000, false),
  'ours charts': (jobs) => jobs.ourCharts(),
  'helm charts': (jobs) => jobs.helmCharts(),
  'fleet one': (jobs) => jobs.fleet(50, '--cluster', 'c7'),
  'fleet all': (jobs) => jobs.fleet(50),
  'import 500': (jobs) => jobs.importing(500),
  'import 5000': (jobs) => jobs.importing(5000),
  'edit loop': (jobs) => jobs.editLoop(),
  'stock edit loop': (jobs) => jobs.stockEditLoop(),
  'peer cdk8s 1': (jobs) => jobs.cdk8s(1),
  'peer cdk8s 1000': (jobs) => jobs.cdk8s(1000),
  'peer cdk8s fastest': (jobs) => jobs.cdk8s(1000, true),
  'peer helm': (jobs) => ({ ...jobs.helm(1000), warm: true }),
  'peer kustomize': (jobs) => jobs.kustomize(100),
} as const satisfies Record<string, (jobs: Jobs) => Job>;

export type JobName = keyof typeof JOBS;

export interface Case {
  readonly title: string;
  readonly ours: JobName;
  /** The same number of apps as WebApps. */
  readonly webApps?: JobName;
  readonly peer: JobName;
  readonly peerTitle: string;
  /** The highest ratio of CPU time that is acceptable. */
  readonly target?: number;
  readonly seconds?: number;
  readonly mebibytes?: number;
}

export const CASES: readonly Case[] = [
  {
    title: '1,000 apps, empty `dist/`',
    ours: 'ours 1000',
    webApps: 'webapps 1000',
    peer: 'peer cdk8s 1000',
    peerTitle: 'cdk8s with cdk8s-plus',
    target: 0.1,
  },
  {
    title: '1,000 apps, empty `dist/`',
    ours: 'ours 1000',
    peer: 'peer cdk8s fastest',
    peerTitle: 'cdk8s in its fastest mode',
  },
  {
    title: '1,000 apps, one changed',
    ours: 'ours 1000 changed',
    webApps: 'webapps 1000 changed',
    peer: 'peer helm',
    peerTitle: '`helm template`',
    target: 1,
    mebibytes: 130,
  },
  {
    title: '1,000 apps, one changed, a round later',
    ours: 'ours 1000 changed later',
    peer: 'peer helm',
    peerTitle: '`helm template`',
  },
  {
    title: '1,000 apps, one changed, empty cache',
    ours: 'ours 1000 cloned',
    peer: 'peer helm',
    peerTitle: '`helm template`',
  },
  {
    title: '100 apps',
    ours: 'ours 100',
    webApps: 'webapps 100',
    peer: 'peer kustomize',
    peerTitle: '`kustomize build`',
    target: 0.3,
  },
  {
    title: '1 app',
    ours: 'ours 1',
    webApps: 'webapps 1',
    peer: 'peer cdk8s 1',
    peerTitle: 'cdk8s with cdk8s-plus',
    target: 1.1,
  },
  {
    title: '10,000 apps',
    ours: 'ours 10000',
    webApps: 'webapps 10000',
    peer: 'ours 1000',
    peerTitle: 'our 1,000',
    target: 11,
    mebibytes: 450,
  },
  {
    title: '30 Helm charts, one changed',
    ours: 'ours charts',
    peer: 'helm charts',
    peerTitle: '`helm template` on all 30',
    target: 0.3,
  },
  {
    title: '1,000 HTTPRoutes with their CEL rules',
    ours: 'routes with rules',
    peer: 'routes without rules',
    peerTitle: 'the same with no rules',
    target: 2,
  },
  {
    title: '1,000 apps in 100 layers',
    ours: 'ours layers',
    peer: 'ours 1000',
    peerTitle: 'the same with no order',
    target: 1.25,
  },
  { title: '`--cluster`, 1 of 100 with 50 apps each', ours: 'fleet one', peer: 'fleet all', peerTitle: 'all 100' },
  {
    title: 'Import of 5,000 objects',
    ours: 'import 5000',
    peer: 'import 500',
    peerTitle: '500 objects',
    target: 10,
    seconds: 30,
    mebibytes: 1024,
  },
  {
    title: 'Edit to `dist/` in a new project',
    ours: 'edit loop',
    peer: 'stock edit loop',
    peerTitle: "cdk8s's ts-node template",
    target: 1 / 3,
  },
];
