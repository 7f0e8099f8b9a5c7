// Autoscalers, disruption budgets, and the small kinds that steer the scheduler.
import { amountOf } from '../../../base/quantity';
import type { Report } from '../report';
import * as f from './formats';

interface Autoscaler {
  readonly minReplicas?: number;
  readonly maxReplicas?: number;
  readonly scaleTargetRef?: { readonly apiVersion?: string; readonly kind?: string };
}

interface Target {
  readonly value?: f.IntOrString;
  readonly averageValue?: f.IntOrString;
  readonly averageUtilization?: number;
}

const METRIC_SOURCES = ['resource', 'containerResource', 'pods', 'object', 'external'];
const HIGHEST_USER_PRIORITY = 1_000_000_000;

function checkAutoscaler({ minReplicas = 1, maxReplicas, scaleTargetRef: target }: Autoscaler, report: Report): void {
  if (maxReplicas! < minReplicas) {
    report.invalid('maxReplicas', maxReplicas, `at least minReplicas, ${minReplicas}`, 'out-of-range');
  }
  if (!target || report.release < 34 || target.kind === 'ReplicationController') return;
  if (/^[^/]+\/[^/]*$/.test(target.apiVersion ?? '')) return;
  const fix = "set it to the target's, such as 'apps/v1'";
  report.add('invalid-value', 'scaleTargetRef.apiVersion', 'names no API group', fix);
}

function checkMetric(metric: Readonly<Record<string, unknown>> & { type?: string }, report: Report): void {
  const source = metric.type?.replace(/^./, (letter) => letter.toLowerCase()) ?? '';
  if (METRIC_SOURCES.includes(source) && !metric[source]) report.missing(source, `the type is ${metric.type}`);
  else report.oneOf(metric, METRIC_SOURCES, true);
}

/** A source takes one of the named fields of its target and, if `exclusive`, no more than one. */
function targeting(fields: readonly (keyof Target)[], exclusive: boolean): f.TypeRules {
  return {
    check: ({ target }: { target?: Target }, report) => {
      if (!target || (!exclusive && fields.some((field) => target[field] !== undefined))) return;
      const first = report.defects.length;
      report.oneOf(target, fields);
      report.within(first, 'target');
    },
  };
}

const aboveZero = f.format('invalid-quantity', 'more than zero', (value: f.IntOrString) => amountOf(value) > 0);

export const AUTOSCALING: f.GroupRules = {
  HorizontalPodAutoscaler: { required: ['spec'] },
  HorizontalPodAutoscalerSpec: {
    formats: { minReplicas: f.positive, targetCPUUtilizationPercentage: f.positive },
    check: checkAutoscaler,
  },
  CrossVersionObjectReference: { formats: { kind: f.pathSegment, name: f.pathSegment } },
  MetricSpec: {
    formats: { type: f.among('Resource', 'ContainerResource', 'Pods', 'Object', 'External') },
    check: checkMetric,
  },
  MetricIdentifier: { discarded: ['selector'], formats: { name: f.pathSegment } },
  MetricTarget: {
    formats: {
      type: f.among('Utilization', 'Value', 'AverageValue'),
      value: aboveZero,
      averageValue: aboveZero,
      averageUtilization: f.positive,
    },
  },
  ResourceMetricSource: targeting(['averageUtilization', 'averageValue'], true),
  ContainerResourceMetricSource: {
    ...targeting(['averageUtilization', 'averageValue'], true),
    formats: { container: f.dnsLabel },
  },
  PodsMetricSource: targeting(['averageValue'], false),
  ObjectMetricSource: targeting(['value', 'averageValue'], false),
  ExternalMetricSource: targeting(['value', 'averageValue'], true),
  HPAScalingRules: {
    neverEmpty: ['selectPolicy'],
    formats: { stabilizationWindowSeconds: f.between(0, 3600), selectPolicy: f.among('Max', 'Min', 'Disabled') },
    check: ({ policies }: { policies?: object[] }, report) => policies?.length === 0 && report.missing('policies'),
  },
  HPAScalingPolicy: {
    formats: { type: f.among('Pods', 'Percent'), value: f.positive, periodSeconds: f.between(1, 1800) },
  },
};

export const POLICY: f.GroupRules = {
  PodDisruptionBudgetSpec: {
    neverEmpty: ['unhealthyPodEvictionPolicy'],
    formats: { minAvailable: f.boundedShare, maxUnavailable: f.boundedShare },
    check: (budget: object, report) => report.oneOf(budget, ['minAvailable', 'maxUnavailable'], true),
  },
};

export const SCHEDULING: f.GroupRules = {
  PriorityClass: {
    optional: ['value'],
    neverEmpty: ['preemptionPolicy'],
    check: ({ metadata: { name = '' }, value = 0 }: { metadata: f.Named; value?: number }, report) => {
      if (/^system-(node|cluster)-critical$/.test(name)) return;
      if (name.startsWith('system-')) report.invalid('metadata.name', name, "a name without 'system-'", 'invalid-name');
      if (value > HIGHEST_USER_PRIORITY)
        report.invalid('value', value, `at most ${HIGHEST_USER_PRIORITY}`, 'out-of-range');
    },
  },
};

export const NODE: f.GroupRules = {
  RuntimeClass: { formats: { handler: f.dnsLabel } },
  Scheduling: { formats: { nodeSelector: f.labels } },
  Overhead: { formats: { podFixed: f.amount } },
};

export const COORDINATION: f.GroupRules = {
  LeaseSpec: { formats: { leaseDurationSeconds: f.positive, leaseTransitions: f.notNegative } },
};
